#include "runtime/rest/troupe/troupe_routes.hpp"

#include <absl/container/flat_hash_map.h>

#include "runtime/engine/gateway.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/node_status.hpp"
#include "runtime/rest/rest_api.hpp"
#include "runtime/rest/troupe/device_routes.hpp"
#include "runtime/rest/troupe/troupe_json.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

HttpResponse application_list(const RouteCall& call) {
  ApplicationFilter filter(call, "-submitted");
  filter.read_states(call);
  const Page page = Page::native(call);
  const PartitionView view = ask_partition(call, filter.query());
  const auto list = filter.choose(view, page);

  Query of_page{.briefly = true};
  for (const ApplicationRow& row : list.rows) {
    if (row.waiting_asks > 0) of_page.explain.push_back(row.spec->name);
  }
  const PartitionView explained = ask_partition(call, std::move(of_page));
  absl::flat_hash_map<std::string_view, const Explanation*> explanations;
  for (const Explanation& each : explained.explanations) explanations[each.application] = &each;

  return json_answer([&](JsonWriter& json) {
    write_listing(json, list, [&](const ApplicationRow& row) {
      put_summary(json, row, row.waiting_asks > 0 ? explanations[row.spec->name] : nullptr);
    });
  });
}

ApplicationViewPtr latest_record(const RouteCall& call, const std::string& name) {
  ApplicationViewPtr latest;
  for (const ApplicationViewPtr& each : ask_partition(call, {.history = true}).history) {
    if (each->spec->name != name) continue;
    if (!latest || latest->state_log.back().first <= each->state_log.back().first) latest = each;
  }
  if (!latest) throw unknown("application", name);
  return latest;
}

HttpResponse application_detail(const RouteCall& call) {
  const std::string name = named(call, "application");
  const Page allocations = Page::native(call, "allocationOffset");
  const Page asks = Page::native(call, "askOffset");
  const Page vacancies = Page::native(call, "vacancyOffset");
  const PartitionView view = ask_partition(call, {.applications = {true, std::vector{name}},
                                                  .ask_reasons = true,
                                                  .explain = {name},
                                                  .briefly = true,
                                                  .application_summaries = true});
  const bool live = !view.applications.empty();
  const ApplicationViewPtr application = live ? view.applications.front() : latest_record(call, name);
  const ApplicationRow row = live ? ApplicationRow(view.application_summaries.front()) : ApplicationRow(*application);
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      put_summary(json, row, view.explanations.empty() ? nullptr : &view.explanations.front());
      put_detail(json, *application, call, allocations, asks, vacancies);
    });
  });
}

HttpResponse node_list(const RouteCall& call) {
  const PartitionView view = ask_partition(call, {.node_summaries = true});
  const auto list = choose_nodes(view, call, Page::native(call));
  return json_answer([&](JsonWriter& json) {
    write_listing(json, list, [&](const NodeSummary* each) { put_node_row(json, *each); });
  });
}

HttpResponse room(const RouteCall& call) {
  const PartitionView view = ask_partition(call, {.node_summaries = true, .queues = true});
  const ResourceTotals& totals = view.queues.front()->resources;
  Resources taken;
  Resources free;
  Resources closed;
  for (const NodeSummary& each : view.node_summaries) {
    taken += each.room.capacity - each.room.free;
    (node_status(each.room).schedulable() ? free : closed) += each.room.free.positive();
  }
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      json.field("capacity", view.capacity);
      json.field("allocated", totals.allocated - totals.off_nodes);
      json.field("foreign", (taken - totals.allocated + totals.off_nodes).positive());
      json.field("unschedulable", closed);
      json.field("free", free);
    });
  });
}

HttpResponse health(const RouteCall& call) {
  const HealthReport report = call.api.health().report();
  const std::string shim_problem = call.api.shim_problem();
  return json_answer([&](JsonWriter& json) {
    json.object([&] {
      json.put("checked", report.checked);
      json.key("shim").object([&] {
        json.field("connected", shim_problem.empty());
        json.put("message", free_text_for(call.request.member, shim_problem));
      });
      json.key("faults").objects(report.faults, [&](const Fault& each) {
        json.put("partition", each.partition);
        json.put("nodeID", each.node);
        json.field("message", free_text_for(call.request.member, each.message));
      });
    });
  });
}

HttpResponse queue_list(const RouteCall& call) {
  const PartitionView view = ask_for_all_tenants(call, {.application_summaries = true, .queues = true});
  return json_answer([&](JsonWriter& json) {
    write_queue_rows(json, view, FairShares(view, call.gateway.core().now(), call.request.member));
  });
}

HttpResponse why(const RouteCall& call) {
  const std::string name = named(call, "application");
  const PartitionView view = ask_partition(call, {.applications = {.names = std::vector{name}},
                                                  .explain = {name},
                                                  .in_depth = true,
                                                  .application_summaries = true,
                                                  .queues = true});
  if (view.explanations.empty() || view.application_summaries.empty()) throw unknown("active application", name);
  const ApplicationRow row(view.application_summaries.front());
  return json_answer([&](JsonWriter& json) {
    write_explanation(json, row, view.explanations.front(),
                      FairShares(view, call.gateway.core().now(), call.request.member));
  });
}

HttpResponse waiting_work(const RouteCall& call) {
  const PartitionView view = ask_partition(call, {.waiting = true});
  return json_answer([&](JsonWriter& json) {
    json.objects(view.waiting, [&](const auto& each) {
      json.field("code", name_of(each.first));
      json.field("applications", each.second.applications);
      json.field("asks", each.second.asks);
    });
  });
}

HttpResponse config_refusals(const RouteCall& call) {
  const char* shim = call.gateway.platform() == Platform::Kubernetes ? "ConfigMaps" : "shim";
  return json_answer([&](JsonWriter& json) {
    json.objects(call.gateway.refusals(), [&](const auto& each) {
      json.field("source", each.first == ConfigSource::File ? "file" : shim);
      json.field("time", each.second.time);
      json.field("reason", free_text_for(call.request.member, each.second.reason));
    });
  });
}

}  // namespace

Routes troupe_routes() {
  const std::string partition = "/troupe/v1/partition/{partition}";
  return {
      for_teams({"GET", partition + "/applications", application_list}),
      for_teams({"GET", partition + "/application/{application}", application_detail}),
      for_teams({"GET", partition + "/application/{application}/why", why}),
      for_teams({"GET", partition + "/nodes", node_list}),
      for_teams({"GET", partition + "/devices", device_list}),
      for_teams({"GET", partition + "/queues", queue_list}),
      for_teams({"GET", partition + "/room", room}),
      for_teams({"GET", "/troupe/v1/health", health, Route::Served::ByLeaderIfAny}),
      for_teams({"GET", partition + "/waiting", waiting_work}),
      for_teams({"GET", "/troupe/v1/config/refusals", config_refusals, Route::Served::ByLeaderIfAny}),
  };
}

}  // namespace troupe
