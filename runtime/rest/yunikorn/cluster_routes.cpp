#include <array>

#include "runtime/config/load.hpp"
#include "runtime/config/render.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/rest_api.hpp"
#include "runtime/rest/yunikorn/yunikorn_json.hpp"
#include "runtime/rest/yunikorn/yunikorn_routes.hpp"

namespace troupe {
namespace {

template <class Visit>
void visit_partitions(const RouteCall& call, Query query, const Visit& visit) {
  const auto registration = call.gateway.registration();
  if (!registration) return;
  for (const PartitionConfig& config : registration->configuration->partitions) {
    query.partition = config.name;
    const PartitionView view = call.gateway.core().query(query);
    if (view.config) visit(view, *registration);
  }
}

template <class Write>
HttpResponse per_partition(const RouteCall& call, const Query& query, const Write& write) {
  return json_answer([&](JsonWriter& json) {
    json.array([&] {
      visit_partitions(call, query,
                       [&](const auto& view, const auto& registration) { write(json, view, registration); });
    });
  });
}

HttpResponse clusters(const RouteCall& call) {
  return per_partition(call, {}, [&](JsonWriter& json, const PartitionView& view, const Registration& registration) {
    write_cluster(json, view, registration, call.api.started());
  });
}

HttpResponse partitions(const RouteCall& call) { return per_partition(call, {.totals = true}, write_partition); }

HttpResponse utilizations(const RouteCall& call) { return per_partition(call, {.nodes = {true}}, write_utilization); }

constexpr const char* unregistered = "no resource manager has registered, so no configuration is in force";

HttpResponse config_in_force(const RouteCall& call) {
  const auto registration = call.gateway.registration();
  if (!registration) throw HttpError(HttpError::not_found, unregistered);
  const Configuration& configuration = *registration->configuration;
  HttpResponse response{.headers = {{"Vary", "Accept"}}};
  if (call.request.accept == "application/json") {
    response.body = config_as_json(configuration, registration->extra_config);
  } else {
    response.body = config_as_yaml(configuration, registration->extra_config);
    response.content_type = "application/x-yaml; charset=UTF-8";
  }
  return response;
}

HttpResponse validate(const RouteCall& call) {
  const LoadedConfig found = validate_config(call.request.body, call.gateway.platform());
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      json.field("allowed", found.errors.empty());
      json.put("reason", describe(found.errors));
      json.put("warnings", describe(found.warnings));
    });
  });
}

HttpResponse health(const RouteCall& call) {
  const std::vector<CheckResult> results = call.api.health().latest();
  if (results.empty()) throw HttpError(HttpError::not_found, "no health check has run yet");
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      json.field("Healthy", std::all_of(results.begin(), results.end(), [](auto& each) { return each.succeeded; }));
      json.key("HealthChecks").objects(results, [&](const CheckResult& each) {
        json.field("Name", each.name);
        json.field("Succeeded", each.succeeded);
        json.field("Description", each.description);
        json.field("DiagnosisMessage", free_text_for(call.request.member, each.diagnosis));
      });
    });
  });
}

HttpResponse alive(const RouteCall& /*call*/) { return {.body = R"({"status":"ok"})"}; }

HttpResponse ready(const RouteCall& call) {
  if (!call.gateway.registration()) throw HttpError(HttpError::unavailable, unregistered);
  if (call.api.loading()) throw HttpError(HttpError::unavailable, "the cluster's state is still being loaded");
  return alive(call);
}

// The parts of the dump that are another route's answer, or null while that route has none.
void dump_routes(JsonWriter& json, const RouteCall& call) {
  for (const auto& [name, target] : {std::pair{"partitions", "/ws/v1/partitions"},
                                     {"clusterInfo", "/ws/v1/clusters"},
                                     {"config", "/ws/v1/config"},
                                     {"appHistory", "/ws/v1/history/apps"},
                                     {"containerHistory", "/ws/v1/history/containers"},
                                     {"eventStreams", "/troupe/v1/events/streams"}}) {
    const HttpResponse part = call.api.handle({"GET", target, "application/json"});
    json.key(name).raw(part.status == 200 ? part.body : "null");
  }
}

void dump_partitions(JsonWriter& json, const RouteCall& call) {
  const auto part = [&](std::string_view name, const Query& query, const auto& write) {
    json.key(name).array([&] {
      visit_partitions(call, query, [&](const PartitionView& view, const Registration& /*registration*/) {
        write(view, RouteCall{call.request, call.api, call.gateway, {{"partition", view.config->name}}});
      });
    });
  };
  part("applications", {}, [&](const PartitionView& /*view*/, RouteCall inner) {
    for (const char* list : {"active", "completed", "rejected"}) {
      inner.path["state"] = list;
      list_applications(json, inner);
    }
  });
  part("queues", {.queues = true, .usage = true},
       [&](const PartitionView& view, const RouteCall& /*inner*/) { write_queue(json, view, "root", true); });
  part("nodes", {}, [&](const PartitionView& view, const RouteCall& inner) {
    json.object([&] {
      json.field("partitionName", view.config->name);
      json.key("nodesInfo").array([&] { list_nodes(json, inner); });
    });
  });
  part("placementRules", {}, [&](const PartitionView& view, const RouteCall& /*inner*/) {
    json.object([&] {
      json.field("partition", view.config->name);
      json.key("rules").raw(rules_as_json(view.config->rules));
    });
  });
}

HttpResponse state_dump(const RouteCall& call) {
  constexpr std::array levels{"debug", "info", "warn", "error", "fatal"};
  const auto registration = call.gateway.registration();
  const LogLevel level = log_level_of("core", registration ? registration->extra_config : Settings());
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      json.field("timestamp", call.gateway.core().now());
      dump_routes(json, call);
      dump_partitions(json, call);
      json.field("logLevel", levels.at(static_cast<std::size_t>(level)));
      json.key("rmDiagnostics").object([&] {
        if (registration) json.field(registration->rm_id, registration->build_info);
      });
    });
  });
}

HttpResponse moved_dump(const RouteCall& /*call*/) {
  return {.status = 301, .headers = {{"Location", "/debug/fullstatedump"}}};
}

}  // namespace

Routes cluster_routes() {
  return {
      for_teams({"GET", "/ws/v1/clusters", clusters}),
      for_teams({"GET", "/ws/v1/partitions", partitions}),
      {"GET", "/ws/v1/config", config_in_force, Route::Served::ByLeaderIfAny},
      for_teams({"GET", "/ws/v1/scheduler/healthcheck", health, Route::Served::ByLeaderIfAny}),
      for_teams(
          {"GET", "/ws/v1/scheduler/node-utilizations", utilizations, Route::Served::ByLeader, RouteKind::Listing}),
      {"POST", "/ws/v1/validate-conf", validate, Route::Served::ByAll, RouteKind::Validation},
      {"GET", "/ws/v1/fullstatedump", moved_dump, Route::Served::ByAll},
      {"GET", "/debug/fullstatedump", state_dump, Route::Served::ByLeader, RouteKind::Listing},
      {"GET", "/healthz", alive, Route::Served::ByAll, RouteKind::Probe},
      {"GET", "/readyz", ready, Route::Served::ByAll, RouteKind::Probe},
      {"GET", "/leaderz", ready, Route::Served::ByLeader, RouteKind::Probe},
  };
}

}  // namespace troupe
