#include "runtime/rest/events/event_routes.hpp"

#include <array>

#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "runtime/base/json_writer.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/records/event_log.hpp"
#include "runtime/rest/events/shared_lines.hpp"
#include "runtime/rest/events/team_events.hpp"

namespace troupe {
namespace {

constexpr int gone = 410;
constexpr int tracking_off = 500;
constexpr const char* tracking_is_off = "event tracking is off; the setting event.trackingEnabled turns it on";

EventLog& tracked_events(const RouteCall& call) {
  EventLog& log = call.gateway.core().events();
  if (!log.settings().enabled) throw HttpError(tracking_off, tracking_is_off);
  return log;
}

EventFilter event_filter_of(const RouteCall& call) {
  EventFilter filter{
      call.text("objectID"), call.text("referenceID"), call.text("partition"), {}, call.text("application")};
  const std::vector<std::string> types = absl::StrSplit(call.text("type"), ',', absl::SkipEmpty());
  for (const std::string& text : types) {
    const auto type = event_type_of(text);
    if (!type) throw HttpError(HttpError::bad_request, "type must be among app, request, node, queue and usergroup");
    filter.types.push_back(*type);
  }
  const TeamMemberPtr& member = call.request.member;
  const std::string space = call.text("namespace");
  const std::string pod = call.text("pod");
  if (!member && space.empty() && pod.empty()) return filter;
  filter.condition = [member, space, pod](const Event& event) {
    const EventSubjectPtr& subject = event.event_batch->subject;
    return (!member || sees_event(*member, event)) && (space.empty() || (subject && subject->space == space)) &&
           (pod.empty() || event.pod() == pod);
  };
  return filter;
}

std::uint64_t event_count_of(const RouteCall& call, const EventLog& log, std::optional<std::uint64_t> usual = {}) {
  const std::uint64_t most = log.settings().response_size;
  const std::uint64_t count = call.number("count").value_or(usual.value_or(most));
  if (count == 0) throw HttpError(HttpError::bad_request, "count must be at least 1");
  return std::min(count, most);
}

// YuniKorn's records have no ID. Filtered ones get one, because a client cannot work it out by counting.
void write_record(JsonWriter& json, const ShownEvent& shown, bool with_id) {
  const Event& event = shown.event();
  json.object([&] {
    if (with_id) json.field("id", event.id);
    json.field("type", static_cast<int>(event.form->type));
    json.put("objectID", event.object());
    json.put("message", event.message());
    json.field("timestampNano", event.event_batch->time);
    json.put("eventChangeType", static_cast<int>(event.form->change));
    json.put("eventChangeDetail", event.form->detail);
    json.put("referenceID", event.reference());
    json.key("resource").object([&] {
      if (event.resource == nullptr || event.resource->empty()) return;
      json.key("resources").object([&] {
        for (const auto& each : *event.resource) {
          json.key(name_of(each.type())).object([&] { json.put("value", saturated(each.amount())); });
        }
      });
    });
  });
}

void write_event(JsonWriter& json, const ShownEvent& shown) {
  const Event& event = shown.event();
  json.object([&] {
    json.field("id", event.id);
    json.field("time", event.event_batch->time);
    json.field("partition", event.partition);
    json.field("type", name_of(event.form->type));
    json.field("change", name_of(event.form->change));
    json.field("detail", event.form->detail_name);
    json.field("objectID", event.object());
    json.put("referenceID", event.reference());
    json.put("pod", event.pod());
    if (event.resource != nullptr) json.put("resource", *event.resource);
    json.field("warning", event.form->tone == EventForm::Tone::Warning);
    json.field("message", event.sentence());
  });
}

HttpResponse get_event_batch(const RouteCall& call) {
  const EventLog& log = tracked_events(call);
  const EventFilter filter = event_filter_of(call);
  const std::uint64_t count = event_count_of(call, log);
  const EventLog::Range kept = log.range();
  const std::uint64_t start = call.number("start").value_or(filter.empty() ? 0 : kept.lowest);
  JsonWriter json;
  json.object([&] {
    json.field("InstanceUUID", log.instance());
    json.field("LowestID", kept.lowest);
    json.field("HighestID", kept.highest());
    json.key("EventRecords");
    if (start < kept.lowest || start >= kept.end) {
      json.raw("null");
      return;
    }
    const EventPage page = log.oldest({start, kept.end}, count, filter);
    json.array(page.events,
               [&](const Event& event) { write_record(json, {event, call.request.member}, !filter.empty()); });
  });
  return {.body = json.take()};
}

// -1 is what an answer gives as `last` before the first event.
std::optional<std::uint64_t> first_wanted(const RouteCall& call, std::uint64_t end) {
  if (call.text("after") == "-1") return 0;
  const auto after = call.number("after");
  return after ? std::optional(*after < end ? *after + 1 : end) : std::nullopt;
}

HttpResponse get_events(const RouteCall& call) {
  constexpr std::uint64_t usual_count = 100;
  const EventLog& log = tracked_events(call);
  const EventFilter filter = event_filter_of(call);
  const std::uint64_t count = event_count_of(call, log, usual_count);
  const EventLog::Range kept = log.range();
  const auto first = first_wanted(call, kept.end);
  const std::uint64_t end = std::min(kept.end, call.number("before").value_or(kept.end));
  const EventPage page = first ? log.oldest({std::max(*first, kept.lowest), end}, count, filter)
                               : log.newest({kept.lowest, end}, count, filter);
  JsonWriter json;
  json.object([&] {
    json.field("instance", log.instance());
    json.field("lowestID", kept.lowest);
    json.field("highestID", kept.highest());
    json.field("last", static_cast<std::int64_t>(page.next) - 1);
    json.key("events").array(page.events, [&](const Event& event) { write_event(json, {event, call.request.member}); });
  });
  return {.body = json.take()};
}

struct EventStream {
  static constexpr std::uint64_t events_a_chunk = 2000;

  const EventLog* log = nullptr;
  std::shared_ptr<const EventLog::Reader> place;
  EventFilter filter;
  TeamMemberPtr member;
  std::uint64_t next = 0;
  bool with_ids = false;
  bool greeted = false;
  std::shared_ptr<SharedLines> shared;  // null if its lines are its own

  bool operator()(std::string& lines) {
    if (!std::exchange(greeted, true)) {
      JsonWriter json;
      json.object([&] { json.field("InstanceUUID", log->instance()); });
      lines += json.take() + '\n';
    }
    const auto [begins, run] =
        shared ? shared->from(next) : std::pair<std::uint64_t, std::shared_ptr<const SharedLines::Run>>();
    if (run && begins == next) {
      lines += run->text;
      next = run->end;
    } else if (!write_lines(run ? begins : log->range().end, lines)) {
      return end_with({gone, fmt::format("the reader is too slow: event {} is gone", next)}, lines);
    }
    return log->settings().enabled || end_with({tracking_off, tracking_is_off}, lines);
  }

  // Returns false if the next event is gone.
  bool write_lines(std::uint64_t end, std::string& lines) {
    const EventPage page = log->oldest({next, end}, events_a_chunk, filter);
    const std::size_t before = lines.size();
    JsonWriter json;
    for (const Event& event : page.events) {
      write_record(json, {event, member}, with_ids);
      lines += json.take();
      lines += '\n';
    }
    if (shared && page.next > next && log->readers().size() > 1) shared->add(next, {page.next, lines.substr(before)});
    next = page.next;
    return !page.overtaken;
  }

  static bool end_with(const HttpError& error, std::string& lines) {
    lines += error_response(error).body;
    if (!lines.ends_with('\n')) lines += '\n';
    return false;
  }
};

std::uint64_t start_of_stream(const RouteCall& call, const EventLog& log, const EventFilter& filter) {
  const EventLog::Range kept = log.range();
  const std::uint64_t count = call.number("count").value_or(0);
  if (const auto start = call.number("start")) {
    if (*start >= kept.lowest && *start <= kept.end) return *start;
    throw HttpError(*start < kept.lowest ? gone : HttpError::bad_request,
                    fmt::format("a stream can start from event {} to {}", kept.lowest, kept.end));
  }
  if (filter.empty()) return kept.end - std::min(count, kept.end - kept.lowest);
  const EventPage past = log.newest(kept, std::min(count, log.settings().response_size), filter);
  return past.events.empty() ? kept.end : past.events.front().id;
}

// Of the lines without IDs, and of those with them.
using BothSharedLines = std::array<std::shared_ptr<SharedLines>, 2>;

HttpResponse get_event_stream(const RouteCall& call, const BothSharedLines& shared) {
  EventLog& log = tracked_events(call);
  // The reader is registered first, because the log keeps a backlog only from then on.
  EventStream stream{&log, log.admit({call.request.client, call.gateway.core().now()}), event_filter_of(call),
                     call.request.member};
  stream.next = start_of_stream(call, log, stream.filter);
  stream.with_ids = !stream.filter.empty() || call.number("start");
  if (stream.filter.empty()) stream.shared = shared.at(stream.with_ids ? 1 : 0);
  if (!stream.place) {
    throw HttpError(HttpError::unavailable,
                    "too many event streams are open; see event.maxStreams and event.maxStreamsPerHost");
  }
  return {.stream = std::move(stream)};
}

HttpResponse get_event_streams(const RouteCall& call) {
  JsonWriter json;
  json.array(call.gateway.core().events().readers(), [&](const EventLog::Reader& reader) {
    const absl::Time since = absl::FromUnixNanos(unix_nanos(reader.since));
    json.object([&] {
      json.field("Name", reader.client);
      json.field("CreatedAt", absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", since, absl::UTCTimeZone()));
    });
  });
  return {.body = json.take()};
}

}  // namespace

Routes event_routes() {
  const BothSharedLines shared{std::make_shared<SharedLines>(), std::make_shared<SharedLines>()};
  const auto stream = [shared](const RouteCall& call) { return get_event_stream(call, shared); };
  return {for_teams({"GET", "/ws/v1/events/batch", get_event_batch}),
          for_teams({"GET", "/ws/v1/events/stream", stream}),
          for_teams({"GET", "/troupe/v1/events", get_events}),
          {"GET", "/troupe/v1/events/streams", get_event_streams}};
}

}  // namespace troupe
