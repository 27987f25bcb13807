#include "runtime/rest/history/history_routes.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "runtime/engine/gateway.hpp"
#include "runtime/history/usage_reader.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/history/history_call.hpp"
#include "runtime/rest/history/run_routes.hpp"
#include "runtime/rest/history/team_history.hpp"
#include "runtime/rest/listing.hpp"

namespace troupe {
namespace history {
namespace {

constexpr auto owner_names = std::to_array<std::string_view>({"queue", "user", "namespace"});

// Answers with the window, and what `fill` writes of it.
HttpResponse usage_answer(Source& source, const RouteCall& call,
                          std::function<void(UsageReader&, std::string_view by, JsonWriter&)> fill) {
  const Time now = call.gateway.core().now();
  const std::size_t by = call.text("by").empty() ? 0 : choice_of("by", call.text("by"), owner_names);
  const UsageFilter filter{.partition = call.path.at("partition"),
                           .by = static_cast<UsageBy>(by),
                           .since = time_parameter(call, "since").value_or(now - std::chrono::days(30)),
                           .until = time_parameter(call, "until").value_or(never),
                           .queue = queue_parameter(call),
                           .user = call.text("user"),
                           .space = call.text("namespace"),
                           .spaces = spaces_of(call.request.member)};
  if (filter.until <= filter.since) throw HttpError(HttpError::bad_request, "until must be later than since");
  return answer(source, call, Keeper::Need::Usage,
                [filter, now, by, retention = source.keeper().options().retention, fill = std::move(fill)](
                    Database& database, JsonWriter& json) {
                  UsageReader reader(database, retention, filter, now);
                  json.field("since", reader.since());
                  json.field("until", reader.until());
                  fill(reader, owner_names.at(by), json);
                });
}

HttpResponse usage_totals(Source& source, const RouteCall& call) {
  return usage_answer(source, call, [](UsageReader& reader, std::string_view by, JsonWriter& json) {
    json.key("items").objects(reader.totals(), [&](const auto& each) {
      json.field(by, each.first);
      json.field("seconds", each.second);
    });
  });
}

HttpResponse usage_series(Source& source, const RouteCall& call) {
  constexpr std::uint64_t usual_top = 8;
  const std::string type = call.text("resource").empty() ? "vcore" : call.text("resource");
  const std::uint64_t top = call.number("top").value_or(usual_top);
  return usage_answer(source, call, [type, top](UsageReader& reader, std::string_view by, JsonWriter& json) {
    const UsageSeries series = reader.series(type);
    std::vector<std::pair<std::string, std::vector<double>>> rows(series.seconds.begin(), series.seconds.end());
    std::ranges::stable_sort(rows, std::greater{},
                             [](const auto& row) { return std::reduce(row.second.begin(), row.second.end()); });
    std::vector<double> others;
    for (; rows.size() > top; rows.pop_back()) {
      others.resize(rows.back().second.size());
      std::ranges::transform(others, rows.back().second, others.begin(), std::plus{});
    }
    json.field("start", Time(std::chrono::seconds(series.first)));
    json.field("step", Duration(std::chrono::seconds(series.step)).count());
    json.key("items").objects(rows, [&](const auto& each) {
      json.field(by, each.first);
      json.field("seconds", each.second);
    });
    json.field("others", others);
  });
}

HttpResponse store_status(Source& source, const RouteCall& call) {
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      put_status(json, source.keeper(), call.request.member);
      json.field("lost", source.keeper().status().lost);
    });
  });
}

}  // namespace
}  // namespace history

Routes history_routes(history::Source& source) {
  const std::string partition = "/troupe/v1/partition/{partition}";
  const auto with_source = [&source](auto* handler) {
    return [&source, handler](const RouteCall& call) { return handler(source, call); };
  };
  // A slow database must not take the threads of the routes that need none.
  const auto route = [&](const char* path, auto* handler) {
    return Route{"GET", partition + path, with_source(handler), Route::Served::ByLeader, RouteKind::History};
  };
  return {for_teams(route("/runs", history::run_list)),
          for_teams(route("/run/{run}", history::run_by_id)),
          for_teams(route("/application/{application}/run", history::run_of_application)),
          for_teams(route("/pods", history::pod_list)),
          for_teams(route("/usage", history::usage_totals)),
          for_teams(route("/usage/series", history::usage_series)),
          for_teams({"GET", "/troupe/v1/history", with_source(history::store_status)})};
}

}  // namespace troupe
