#include "runtime/history/summary_line.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace troupe::history {
namespace {

// A name must not be able to pass for another field or line.
std::string field_text(const std::string& name) {
  return absl::StrReplaceAll(absl::Utf8SafeCEscape(name), {{",", "\\054"}, {"{", "\\173"}, {"}", "\\175"}});
}

std::string tracked(const ResourceHistory& history, HeldAs kind) {
  std::vector<std::string> entries;
  for (const auto& [key, held] : history) {
    if (key.first != kind) continue;
    for (const auto& each : held)
      entries.push_back(
          fmt::format("{}:{}={}", field_text(key.second), field_text(name_of(each.type())), saturated(each.amount())));
  }
  return fmt::format("TrackedResource{{{}}}", fmt::join(entries, ","));
}

std::int64_t unix_millis(Time time) { return unix_nanos(time) / 1'000'000; }

}  // namespace

std::string summary_line(const ApplicationView& application, const std::string& rm_id) {
  const ApplicationSpec& spec = *application.spec;
  const auto ran =
      std::ranges::find(application.state_log, ApplicationState::Running, [](auto& each) { return each.second; });
  const Time started = ran == application.state_log.end() ? Time() : std::min(ran->first, spec.started);
  const ResourceHistory& history = application.resource_history;
  return fmt::format(
      "YK_APP_SUMMARY: {{ApplicationID: {}, SubmissionTime: {}, StartTime: {}, FinishTime: {}, User: {}, Queue: {}, "
      "State: {}, RmID: {}, ResourceUsage: {}, PreemptedResource: {}, PlaceholderResource: {}}}",
      field_text(spec.name), unix_millis(application.since), unix_millis(started),
      unix_millis(application.state_log.back().first), field_text(spec.user.name), application.queue,
      name_of(application.state), field_text(rm_id), tracked(history, HeldAs::Used),
      tracked(history, HeldAs::Preempted), tracked(history, HeldAs::Placeholder));
}

}  // namespace troupe::history
