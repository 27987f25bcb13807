#include "runtime/records/event.hpp"

#include <array>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "runtime/base/unicode.hpp"
#include "runtime/wording/human_amounts.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

constexpr auto type_names = std::to_array<const char*>({"request", "app", "node", "queue", "usergroup"});
constexpr std::size_t max_message_bytes = 1024;

std::string cut_short(std::string text) {
  text.resize(utf8_prefix(text, max_message_bytes).size());
  return text;
}

}  // namespace

std::string_view name_of(EventType type) { return type_names.at(static_cast<std::size_t>(type) - 1); }

std::string_view name_of(EventChange change) {
  constexpr auto names = std::to_array<std::string_view>({"none", "set", "add", "remove"});
  return names.at(static_cast<std::size_t>(change));
}

std::optional<EventType> event_type_of(const std::string& text) {
  for (std::size_t number = 1; number <= type_names.size(); ++number) {
    if (absl::EqualsIgnoreCase(text, type_names.at(number - 1)) || text == std::to_string(number)) {
      return static_cast<EventType>(number);
    }
  }
  return std::nullopt;
}

std::string_view Event::field(EventForm::Field which) const {
  using enum EventForm::Field;
  if (which == Name) return event_record.name;
  if (which == Place) return event_record.place;
  if (which == Nothing || !event_batch->subject) return {};
  const EventSubject& subject = *event_batch->subject;
  if (which == Application) return subject.application;
  if (which == Queue) return subject.queue;
  return which == User ? subject.user : subject.group;
}

std::string Event::worded(std::string_view format) const {
  using enum EventForm::Field;
  const bool names_amounts = resource != nullptr && format.find("{amounts}") != std::string_view::npos;
  const Reason* reason = event_batch->reason.get();
  return cut_short(fmt::format(
      fmt::runtime(format), fmt::arg("app", field(Application)), fmt::arg("queue", field(Queue)),
      fmt::arg("user", field(User)), fmt::arg("group", field(Group)),
      fmt::arg("name", event_record.pod.empty() ? event_record.name : event_record.pod),
      fmt::arg("place", event_record.place), fmt::arg("note", event_record.note),
      fmt::arg("amounts", names_amounts ? amounts_in_words(*resource) : ""),
      fmt::arg("reason", reason == nullptr ? "" : sentence_of(*reason)),
      fmt::arg("limit", reason != nullptr && reason->is_limit() ? "the limit for " + limited_party(*reason) : "")));
}

bool EventFilter::passes(const Event& event) const {
  const EventType type = event.form->type;
  const bool of_its_ask = type == EventType::Request && (event.reference() == object || event.pod() == object);
  const bool refers_to_the_pod = type != EventType::Request && event.pod() == reference;
  const EventSubjectPtr& subject = event.event_batch->subject;
  return (application.empty() || (subject && subject->application == application)) &&
         (object.empty() || event.object() == object || of_its_ask) &&
         (reference.empty() || event.reference() == reference || refers_to_the_pod) &&
         (partition.empty() || event.partition == partition) &&
         (types.empty() || std::find(types.begin(), types.end(), type) != types.end()) &&
         (!condition || condition(event));
}

}  // namespace troupe
