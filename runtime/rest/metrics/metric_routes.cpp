#include "runtime/rest/metrics/metric_routes.hpp"

#include "runtime/base/json_writer.hpp"
#include "runtime/records/meters.hpp"
#include "runtime/rest/metrics/scrape.hpp"
#include "runtime/rest/rest_api.hpp"

namespace troupe {
namespace {

HttpResponse cluster_history(const RouteCall& call, const char* name, std::size_t ClusterSample::* count) {
  const Core& core = call.gateway.core();
  JsonWriter json;
  json.array(core.meters().cluster_history(core.now()), [&](const auto& sample) {
    json.object([&] {
      json.field("timestamp", sample.first);
      json.field(name, std::to_string(sample.second.*count));
    });
  });
  return {.body = json.take()};
}

HttpResponse get_application_history(const RouteCall& call) {
  return cluster_history(call, "totalApplications", &ClusterSample::running_applications);
}

HttpResponse get_container_history(const RouteCall& call) {
  return cluster_history(call, "totalContainers", &ClusterSample::allocations);
}

void write_sample(JsonWriter& json, Time time, const PartitionSample& sample) {
  json.object([&] {
    json.field("time", time);
    json.field("capacity", sample.totals.capacity);
    json.field("allocated", sample.totals.allocated);
    json.field("pending", sample.totals.pending);
    json.field("allocations", sample.allocations);
    json.field("releases", sample.releases);
    json.field("runningApplications", sample.totals.running_applications);
    json.field("waitingApplications", sample.totals.waiting_applications);
  });
}

HttpResponse get_partition_history(const RouteCall& call) {
  Core& core = call.gateway.core();
  const Time after{Duration(saturated(call.number("after").value_or(0)))};
  const std::string& name = call.path.at("partition");
  if (!core.query({name}).config) throw HttpError(HttpError::not_found, "the partition " + name + " is unknown");
  JsonWriter json;
  json.object([&] {
    json.field("interval", Meters::partition_interval.count());
    json.key("samples").array(core.meters().partition_history(name, core.now(), after),
                              [&](const auto& each) { write_sample(json, each.first, each.second); });
  });
  return {.body = json.take()};
}

HttpResponse get_metrics(const RouteCall& call, const history::Keeper& history) {
  return {.body = scrape(call.gateway, call.api.started(), !call.api.standby(), history.status()),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

Routes metric_routes(const history::Keeper& history) {
  const auto metrics = [&history](const RouteCall& call) { return get_metrics(call, history); };
  return {{"GET", "/ws/v1/metrics", metrics, Route::Served::ByAll, RouteKind::Metrics},
          for_teams({"GET", "/ws/v1/history/apps", get_application_history}),
          for_teams({"GET", "/ws/v1/history/containers", get_container_history}),
          for_teams({"GET", "/troupe/v1/partition/{partition}/history", get_partition_history})};
}

}  // namespace troupe
