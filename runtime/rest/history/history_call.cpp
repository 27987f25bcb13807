#include "runtime/rest/history/history_call.hpp"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/history/run_reader.hpp"
#include "runtime/rest/answers.hpp"

namespace troupe::history {

std::optional<Time> time_parameter(const RouteCall& call, const std::string& name) {
  constexpr std::size_t fewest_digits = 16;  // so that `30` or `20270101` is not taken for a moment of 1970
  const std::string text = call.text(name);
  if (text.empty()) return std::nullopt;
  const Time now = call.gateway.core().now();
  if (std::int64_t nanos = 0; text.size() >= fewest_digits && absl::SimpleAtoi(text, &nanos) && nanos > 0)
    return Time(Duration(nanos));
  if (const auto span = parse_span(text); span >= Duration()) return now - std::min(*span, now.time_since_epoch());
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, &time, nullptr))
      return Time(Duration(std::max<std::int64_t>(absl::ToUnixNanos(time), 0)));
  }
  throw HttpError(HttpError::bad_request,
                  fmt::format("{} must be a span such as 90m or 30d, a date such as 2027-01-31, or a time such as "
                              "2027-01-31T08:00:00Z, not {}",
                              name, excerpt(text)));
}

std::string queue_parameter(const RouteCall& call) {
  const std::string path = call.text("queue");
  return path.empty() ? path : checked_queue_path(path);
}

void put_status(JsonWriter& json, const Keeper& keeper, const TeamMemberPtr& member) {
  const Status status = keeper.status();
  json.field("store", keeper.options().location.kind_name());
  if (status.error.empty()) return;
  json.field("error", free_text_for(member, status.error));
  json.field("failingSince", status.failing_since);
  json.field("waiting", status.waiting);
}

HttpResponse answer(Source& source, const RouteCall& call, Keeper::Need need,
                    std::function<void(Database&, JsonWriter&)> fill) {
  // The keeper is alive while it runs a read.
  const auto read = [&keeper = source.keeper(), need, member = call.request.member,
                     fill = std::move(fill)](Database& database) {
    const Coverage coverage = coverage_of(database);
    JsonWriter json;
    json.object([&] {
      fill(database, json);
      json.key("history").object([&] {
        put_status(json, keeper, member);
        json.field("since", need == Keeper::Need::Usage ? coverage.usage_since : coverage.runs_since);
        json.field("lost", coverage.lost + keeper.status().lost_and_unstored);
      });
    });
    return json.take();
  };
  try {
    return {.body = source.read(need, read)};
  } catch (const DatabaseError& failure) {
    const std::string error = source.keeper().status().error;
    throw HttpError(HttpError::unavailable,
                    "the history's store cannot be read: " +
                        free_text_for(call.request.member, error.empty() ? failure.what() : error));
  }
}

}  // namespace troupe::history
