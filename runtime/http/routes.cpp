#include "runtime/http/routes.hpp"

#include <array>

#include "messages/names.hpp"
#include "runtime/config/load.hpp"
#include "runtime/config/render.hpp"
#include "runtime/http/json_views.hpp"
#include "runtime/http/rest_api.hpp"

namespace troupe {
namespace {

constexpr int bad_request = 400;
constexpr int not_found = 404;

HttpResponse answer(const Json& body) { return {.body = body.dump(-1, ' ', false, Json::error_handler_t::replace)}; }

HttpError unknown(const std::string& kind, const std::string& name) {
  return {not_found, "there is no " + kind + " " + excerpt(name)};
}

PartitionView ask(const Call& call, Query query) {
  query.partition = call.path.at("partition");
  PartitionView view = call.gateway.core().query(std::move(query));
  if (!view.config) throw unknown("partition", call.path.at("partition"));
  return view;
}

template <class Render>
HttpResponse for_each_partition(const Call& call, const Render& render) {
  Json list = Json::array();
  if (const auto registration = call.gateway.registration()) {
    for (const PartitionConfig& config : registration->configuration->partitions) {
      const PartitionView view = call.gateway.core().query({.partition = config.name, .totals = true});
      if (view.config) list.push_back(render(view, *registration));
    }
  }
  return answer(list);
}

HttpResponse clusters(const Call& call) {
  return for_each_partition(call, [&](const PartitionView& view, const Registration& registration) {
    return cluster_json(view, registration, call.api.started());
  });
}

HttpResponse partitions(const Call& call) { return for_each_partition(call, partition_json); }

HttpResponse placement_rules(const Call& call) { return answer(rules_as_json(ask(call, {}).config->rules)); }

std::optional<std::string> queue_path(const Call& call) {
  const auto path = call.path.find("queue");
  if (path == call.path.end()) return std::nullopt;
  if (!is_queue_path(path->second))
    throw HttpError(bad_request, "the queue path " + excerpt(path->second) + " is malformed");
  return lower_case(path->second);
}

HttpResponse queues(const Call& call) {
  const auto path = queue_path(call);
  const Json queue = queue_json(ask(call, {.queues = true, .usage = true}), path.value_or(std::string(root_queue)),
                                !path || call.query.contains("subtree"));
  if (queue.is_null()) throw unknown("queue", *path);
  return answer(queue);
}

HttpResponse nodes(const Call& call) {
  Json list = Json::array();
  for (const NodeViewPtr& node : ask(call, {.nodes = {true}}).nodes) list.push_back(node_json(*node));
  return answer(list);
}

HttpResponse node(const Call& call) {
  const PartitionView view = ask(call, {.nodes = {true, std::vector{call.path.at("node")}}});
  if (view.nodes.empty()) throw unknown("node", call.path.at("node"));
  return answer(node_json(*view.nodes.front()));
}

// Live applications, of the route's queue if it has one.
PartitionView live_applications(const Call& call, std::optional<std::string> name) {
  const auto path = queue_path(call);
  PartitionView view = ask(call, {.applications = {true, name ? std::optional(std::vector{*name}) : std::nullopt},
                                  .ask_reasons = true,
                                  .queues = path.has_value()});
  const auto is_named = [&](const QueueOfferPtr& queue) { return queue->settings->path == path; };
  if (path && std::none_of(view.queues.begin(), view.queues.end(), is_named)) throw unknown("queue", *path);
  if (path) std::erase_if(view.applications, [&](const auto& each) { return each->queue != *path; });
  return view;
}

std::optional<ApplicationState> status_filter(const Call& call) {
  const auto status = call.query.find("status");
  if (status == call.query.end() || status->second.empty()) return std::nullopt;
  for (std::size_t number = 0; number < application_state_names.size(); ++number) {
    const auto state = static_cast<ApplicationState>(number);
    if (is_live(state) && lower_case(name_of(state)) == lower_case(status->second)) return state;
  }
  throw HttpError(bad_request, "the status must be new, accepted, running, completing, failing or resuming");
}

HttpResponse applications(const Call& call) {
  const std::string kind = call.path.contains("state") ? lower_case(call.path.at("state")) : "active";
  Json list = Json::array();
  const auto add = [&](const ApplicationView& each) {
    list.push_back(application_json(each, call.path.at("partition")));
  };
  if (kind == "active") {
    const auto wanted = status_filter(call);
    for (const ApplicationViewPtr& each : live_applications(call, std::nullopt).applications) {
      if (!wanted || each->state == wanted) add(*each);
    }
  } else if (call.path.contains("queue")) {
    throw HttpError(bad_request, "a queue lists only its active applications");
  } else if (kind == "completed" || kind == "rejected") {
    for (const ApplicationViewPtr& each : ask(call, {.history = true}).history) {
      if ((each->state == ApplicationState::Rejected) == (kind == "rejected")) add(*each);
    }
  } else {
    throw HttpError(bad_request, "the lists of applications are active, completed and rejected");
  }
  return answer(list);
}

HttpResponse application(const Call& call) {
  const PartitionView view = live_applications(call, call.path.at("application"));
  if (view.applications.empty()) throw unknown("active application", call.path.at("application"));
  return answer(application_json(*view.applications.front(), view.config->name));
}

HttpResponse why(const Call& call) {
  const PartitionView view = ask(call, {.explain = {call.path.at("application")}});
  if (view.explanations.empty()) throw unknown("active application", call.path.at("application"));
  return answer(explanation_json(view.explanations.front()));
}

HttpResponse waiting(const Call& call) { return answer(waiting_json(ask(call, {.waiting = true}).waiting)); }

PartitionView usage(const Call& call) { return ask(call, {.queues = true, .usage = true}); }

HttpResponse users(const Call& call) { return answer(users_json(usage(call))); }

HttpResponse groups(const Call& call) { return answer(groups_json(usage(call))); }

HttpResponse account(const Call& call, const std::string& kind, bool (*is_name)(std::string_view),
                     Json (*list)(const PartitionView&)) {
  const std::string& name = call.path.at(kind);
  if (!is_name(name)) throw HttpError(bad_request, "the " + kind + " name " + excerpt(name) + " is malformed");
  for (const Json& each : list(usage(call))) {
    if (each.at(kind + "Name") == name) return answer(each);
  }
  throw unknown("usage of the " + kind, name);
}

HttpResponse user(const Call& call) { return account(call, "user", is_user_name, users_json); }

HttpResponse group(const Call& call) { return account(call, "group", is_group_name, groups_json); }

HttpResponse config(const Call& call) {
  const auto registration = call.gateway.registration();
  if (!registration) throw HttpError(not_found, "no resource manager has registered, so no configuration is in force");
  if (call.request.accept == "application/json") {
    return answer(config_as_json(*registration->configuration, registration->extra_config));
  }
  return {.body = config_as_yaml(*registration->configuration, registration->extra_config),
          .content_type = "application/x-yaml; charset=UTF-8"};
}

HttpResponse validate(const Call& call) {
  const std::vector<ConfigError> errors = validate_config(call.request.body);
  Json verdict{{"allowed", errors.empty()}};
  put(verdict, "reason", describe(errors));
  return answer(verdict);
}

HttpResponse health(const Call& call) {
  const std::vector<CheckResult> results = call.api.health().latest();
  if (results.empty()) throw HttpError(not_found, "no health check has run yet");
  Json report{
      {"Healthy", std::all_of(results.begin(), results.end(), [](const CheckResult& each) { return each.succeeded; })}};
  for (const CheckResult& each : results) {
    report["HealthChecks"].push_back({{"Name", each.name},
                                      {"Succeeded", each.succeeded},
                                      {"Description", each.description},
                                      {"DiagnosisMessage", each.diagnosis}});
  }
  return answer(report);
}

Routes table() {
  return {
      {"GET", "/ws/v1/clusters", clusters},
      {"GET", "/ws/v1/partitions", partitions},
      {"GET", "/ws/v1/config", config},
      {"GET", "/ws/v1/scheduler/healthcheck", health},
      {"POST", "/ws/v1/validate-conf", validate},
      {"GET", "/ws/v1/partition/{partition}/placementrules", placement_rules},
      {"GET", "/ws/v1/partition/{partition}/queues", queues},
      {"GET", "/ws/v1/partition/{partition}/queue/{queue}", queues},
      {"GET", "/ws/v1/partition/{partition}/queue/{queue}/applications", applications},
      {"GET", "/ws/v1/partition/{partition}/queue/{queue}/applications/{state}", applications},
      {"GET", "/ws/v1/partition/{partition}/queue/{queue}/application/{application}", application},
      {"GET", "/ws/v1/partition/{partition}/applications/{state}", applications},
      {"GET", "/ws/v1/partition/{partition}/application/{application}", application},
      {"GET", "/ws/v1/partition/{partition}/nodes", nodes},
      {"GET", "/ws/v1/partition/{partition}/node/{node}", node},
      {"GET", "/ws/v1/partition/{partition}/usage/users", users},
      {"GET", "/ws/v1/partition/{partition}/usage/user/{user}", user},
      {"GET", "/ws/v1/partition/{partition}/usage/groups", groups},
      {"GET", "/ws/v1/partition/{partition}/usage/group/{group}", group},
      {"GET", "/troupe/v1/partition/{partition}/application/{application}/why", why},
      {"GET", "/troupe/v1/partition/{partition}/waiting", waiting},
  };
}

}  // namespace

std::vector<Routes> own_routes() { return {table()}; }

}  // namespace troupe
