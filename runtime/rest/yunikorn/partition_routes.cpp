#include <absl/container/flat_hash_map.h>

#include "messages/names.hpp"
#include "runtime/config/render.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/listing.hpp"
#include "runtime/rest/yunikorn/yunikorn_json.hpp"
#include "runtime/rest/yunikorn/yunikorn_routes.hpp"

namespace troupe {
namespace {

// Actors answer in any order, and those that have stopped meanwhile do not answer.
template <class View, class Name, class Visit>
void visit_in_order(const std::vector<std::string>& names, const std::vector<std::shared_ptr<const View>>& views,
                    const Name& name_of_view, const Visit& visit) {
  absl::flat_hash_map<std::string_view, const View*> by_name(views.size());
  for (const auto& view : views) by_name.emplace(name_of_view(*view), view.get());
  for (const std::string& name : names) {
    if (const auto found = by_name.find(name); found != by_name.end()) visit(*found->second);
  }
}

HttpResponse placement_rules(const RouteCall& call) {
  return {.body = rules_as_json(ask_partition(call, {}).config->rules)};
}

HttpResponse queues(const RouteCall& call) {
  const bool whole = !call.path.contains("queue");
  const std::string path = whole ? std::string(root_queue) : checked_queue_path(call.path.at("queue"));
  const PartitionView view = ask_partition(call, {.queues = true, .usage = true});
  return json_answer([&](JsonWriter& json) { write_queue(json, view, path, whole || call.query.contains("subtree")); });
}

HttpResponse node(const RouteCall& call) {
  const std::string name = named(call, "node");
  const PartitionView view = ask_partition(call, {.nodes = {true, std::vector{name}}});
  if (view.nodes.empty()) throw unknown("node", name);
  return json_answer([&](JsonWriter& json) { write_node(json, *view.nodes.front(), true); });
}

// The path's queue, or nothing if the route has none.
std::string existing_queue(const RouteCall& call) {
  if (!call.path.contains("queue")) return {};
  std::string path = checked_queue_path(call.path.at("queue"));
  for (const QueueOfferPtr& queue : ask_partition(call, {.queues = true}).queues) {
    if (queue->settings->path == path) return path;
  }
  throw unknown("queue", path);
}

std::vector<ApplicationState> listed_states(const RouteCall& call) {
  const std::string kind = call.path.contains("state") ? lower_case(call.path.at("state")) : "active";
  const auto refuse = [](const char* why) { return HttpError(HttpError::bad_request, why); };
  using enum ApplicationState;
  if (kind != "active") {
    if (call.path.contains("queue")) throw refuse("a queue lists only its active applications");
    if (kind == "completed") return {Completed, Failed};
    if (kind == "rejected") return {Rejected};
    throw refuse("the lists of applications are active, completed and rejected");
  }
  std::vector states{New, Accepted, Running, Completing, Failing, Resuming};
  const std::string status = lower_case(call.text("status"));
  std::erase_if(states, [&](ApplicationState each) { return !status.empty() && lower_case(name_of(each)) != status; });
  if (states.empty()) throw refuse("the status must be new, accepted, running, completing, failing or resuming");
  return states;
}

HttpResponse application(const RouteCall& call) {
  const std::string name = named(call, "application");
  const std::string queue = existing_queue(call);
  const PartitionView view = ask_partition(call, {.applications = {true, std::vector{name}}, .ask_reasons = true});
  if (view.applications.empty() || (!queue.empty() && view.applications.front()->queue != queue)) {
    throw unknown("active application", name);
  }
  return json_answer([&](JsonWriter& json) { write_application(json, *view.applications.front(), view.config->name); });
}

HttpResponse nodes(const RouteCall& call) {
  return list_answer([&](JsonWriter& json) { return list_nodes(json, call); });
}

HttpResponse applications(const RouteCall& call) {
  return list_answer([&](JsonWriter& json) { return list_applications(json, call); });
}

}  // namespace

std::size_t list_nodes(JsonWriter& json, const RouteCall& call) {
  const PartitionView summaries = ask_partition(call, {.node_summaries = true});
  const auto list = choose_nodes(summaries, call, Page::compatible(call));
  std::vector<std::string> names;
  names.reserve(list.rows.size());
  for (const NodeSummary* each : list.rows) names.push_back(each->node->name);
  visit_in_order(
      names, ask_partition(call, {.nodes = {true, names}}).nodes,
      [](const NodeView& each) -> std::string_view { return each.node->name; },
      [&](const NodeView& each) { write_node(json, each, false); });
  return list.total;
}

std::size_t list_applications(JsonWriter& json, const RouteCall& call) {
  ApplicationFilter filter(call, "submitted");
  filter.keep_states(listed_states(call));
  filter.keep_leaf(existing_queue(call));
  const PartitionView summaries = ask_partition(call, filter.query());
  const auto list = filter.choose(summaries, Page::compatible(call));
  const auto write = [&](const ApplicationView& each) {
    if (filter.keeps(each.state)) write_application(json, each, summaries.config->name);
  };
  std::vector<std::string> live;
  for (const ApplicationRow& row : list.rows) {
    if (row.record != nullptr) {
      write(*row.record);
    } else {
      live.push_back(row.spec->name);
    }
  }
  visit_in_order(
      live, ask_partition(call, {.applications = {true, live}, .ask_reasons = true}).applications,
      [](const ApplicationView& each) -> std::string_view { return each.spec->name; }, write);
  return list.total;
}

Routes partition_routes() {
  const std::string partition = "/ws/v1/partition/{partition}";
  return {
      {"GET", partition + "/placementrules", placement_rules},
      for_teams({"GET", partition + "/queues", queues}),
      for_teams({"GET", partition + "/queue/{queue}", queues}),
      for_teams({"GET", partition + "/queue/{queue}/applications", applications, Route::Served::ByLeader,
                 RouteKind::Listing}),
      for_teams({"GET", partition + "/queue/{queue}/applications/{state}", applications, Route::Served::ByLeader,
                 RouteKind::Listing}),
      for_teams({"GET", partition + "/queue/{queue}/application/{application}", application}),
      for_teams(
          {"GET", partition + "/applications/{state}", applications, Route::Served::ByLeader, RouteKind::Listing}),
      for_teams({"GET", partition + "/application/{application}", application}),
      for_teams({"GET", partition + "/nodes", nodes, Route::Served::ByLeader, RouteKind::Listing}),
      for_teams({"GET", partition + "/node/{node}", node}),
  };
}

}  // namespace troupe
