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

std::string seconds_text(Duration duration) { return fmt::format("{}s", duration / std::chrono::seconds(1)); }

void add_preemption(const Queue& queue, Json& json) {
  if (queue.guaranteed.cpu > 0) json["resources"]["guaranteed"]["vcore"] = queue.guaranteed.cpu;
  if (queue.guaranteed.gpu > 0) json["resources"]["guaranteed"][Amount::gpu_name] = queue.guaranteed.gpu;
  const auto set = [&](bool is_set, const char* key, const std::string& value) {
    if (is_set) json["properties"][key] = value;
  };
  set(queue.priority_offset != 0, "priority.offset", std::to_string(queue.priority_offset));
  set(queue.priority_fence, "priority.policy", "fence");
  set(queue.fence || queue.disabled, "preemption.policy", queue.fence ? "fence" : "disabled");
  set(queue.preempts_within, "preemption.withinQueue", "lowerPriority");
  set(queue.min_runtime > Duration(), "preemption.minRuntime", seconds_text(queue.min_runtime));
  set(queue.notice > Duration(), "preemption.notice", seconds_text(queue.notice));
  set(queue.quota_delay > Duration(), "quota.preemption.delay", seconds_text(queue.quota_delay));
}

void add_settings(const Queue& queue, bool is_leaf, Json& json) {
  if (queue.max.cpu != Amount::unlimited) json["resources"]["max"] = limit_json(queue.max);
  add_preemption(queue, json);
  if (!is_leaf) return;
  json["submitacl"] = queue.only_user.empty() ? "*" : queue.only_user;
  if (queue.max_applications > 0) json["maxapplications"] = queue.max_applications;
  if (queue.user_max.cpu != Amount::unlimited) {
    json["limits"][0] = {{"users", Json::array({"*"})}, {"maxresources", limit_json(queue.user_max)}};
  }
  json["properties"]["gang.placement"] = queue.whole ? "whole" : "partial";
  json["properties"]["gang.repairTimeout"] = seconds_text(queue.repair_timeout);
  json["properties"]["preemption.delay"] = seconds_text(Queues::preemption_delay);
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
      guaranteed(Amount::of(step.option("guaranteed", "0"))),
      max_applications(std::stoi(step.option("applications", "0"))),
      only_user(step.option("only")),
      whole(step.has("whole")),
      backfill(step.has("backfill")),
      repair_timeout(seconds_of(step.option("repair", "300"))),
      priority_offset(std::stoi(step.option("offset", "0"))),
      priority_fence(step.has("priority-fence")),
      fence(step.has("fence")),
      disabled(!fence && step.has("disabled")),
      preempts_within(step.has("within")),
      min_runtime(seconds_of(step.option("min-runtime", "0"))),
      notice(seconds_of(step.option("notice", "0"))),
      quota_delay(seconds_of(step.option("quota-delay", "0"))) {}

Queue Queues::effective(const std::string& path) const {  // NOLINT(misc-no-recursion)
  Queue queue = by_path.contains(path) ? by_path.at(path) : Queue();
  if (path.empty()) return queue;
  const Queue parent = effective(parent_of(path));
  queue.disabled |= parent.disabled && !queue.fence;  // the two are values of one property
  queue.preempts_within |= parent.preempts_within;
  for (const auto setting : {&Queue::min_runtime, &Queue::notice, &Queue::quota_delay}) {
    if (queue.*setting == Duration()) queue.*setting = parent.*setting;
  }
  return queue;
}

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
  if (std::ranges::any_of(by_path, [](const auto& entry) { return entry.second.quota_delay > Duration(); }))
    partition["preemption"] = {{"enabled", true}, {"quotapreemptionenabled", true}};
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
