#include "tests/system/world/queues.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tests/system/world/manifests.hpp"

namespace troupe::system_simulation {
namespace {

Json limit_json(Amount limit) {
  Json json{{"cpu", limit.cpu}};
  if (limit.gpu != Amount::unlimited) json[Amount::gpu_name] = limit.gpu;
  return json;
}

void add_settings(const Queue& queue, bool is_leaf, Json& json) {
  if (queue.max.cpu != Amount::unlimited) json["resources"]["max"] = limit_json(queue.max);
  if (!is_leaf) return;
  json["submitacl"] = queue.only_user.empty() ? "*" : queue.only_user;
  if (queue.guaranteed > 0) json["resources"]["guaranteed"]["vcore"] = queue.guaranteed;
  if (queue.max_applications > 0) json["maxapplications"] = queue.max_applications;
  if (queue.user_max.cpu != Amount::unlimited) {
    json["limits"][0] = {{"users", Json::array({"*"})}, {"maxresources", limit_json(queue.user_max)}};
  }
  json["properties"] = {{"gang.placement", queue.whole ? "whole" : "partial"},
                        {"gang.repairTimeout", fmt::format("{}s", queue.repair_timeout / std::chrono::seconds(1))},
                        {"preemption.delay", fmt::format("{}s", Queues::preemption_delay / std::chrono::seconds(1))}};
  if (queue.backfill) json["properties"]["backfill"] = "enabled";
}

std::set<std::string> children_of(const std::string& parent, const Queues& queues) {
  std::set<std::string> children;
  for (const auto& [path, queue] : queues.by_path) {
    if (path != parent && is_within(path, parent)) children.insert(path.substr(0, path.find('.', parent.size() + 1)));
  }
  return children;
}

Json queue_json(const std::string& path, const Queues& queues) {  // NOLINT(misc-no-recursion)
  Json json{{"name", path.substr(path.rfind('.') + 1)}};
  for (const std::string& child : children_of(path, queues)) json["queues"].push_back(queue_json(child, queues));
  if (queues.by_path.contains(path)) add_settings(queues.by_path.at(path), !json.contains("queues"), json);
  return json;
}

}  // namespace

Queue::Queue(const CaseStep& step)
    : max(Amount::limit_of(step.option("max"))),
      user_max(Amount::limit_of(step.option("user-max"))),
      guaranteed(std::stoi(step.option("guaranteed", "0"))),
      max_applications(std::stoi(step.option("applications", "0"))),
      only_user(step.option("only")),
      whole(step.has("whole")),
      backfill(step.has("backfill")),
      repair_timeout(seconds_of(step.option("repair", "300"))) {}

std::string Queues::leaf_for(const Job& job) const {
  const auto admits = [&](const std::string& path) {
    const auto queue = by_path.find(path);
    return queue != by_path.end() && (queue->second.only_user.empty() || queue->second.only_user == job.user);
  };
  if (const auto route = routes.find(job.user); route != routes.end() && admits(route->second)) return route->second;
  return admits(job.queue) ? job.queue : "";
}

std::string Queues::yaml() const {
  Json partition{{"name", "default"}};
  for (const auto& [user, queue] : routes) {
    if (!by_path.contains(queue)) continue;
    partition["placementrules"].push_back(
        {{"name", "fixed"}, {"value", queue}, {"filter", {{"users", Json::array({user})}}}});
  }
  partition["placementrules"].push_back({{"name", "provided"}});
  partition["queues"][0] = queue_json("root", *this);
  return Json{{"partitions", Json::array({partition})}}.dump();
}

}  // namespace troupe::system_simulation
