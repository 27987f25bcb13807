#include "runtime/kubernetes/shim/gang_rules.hpp"

namespace troupe::kube {
namespace {

// Spark and Ray replace a lost worker themselves, and go on meanwhile.
bool outlives_its_workers(const Pod& pod) {
  return find_label(*pod.labels, "spark-role") != nullptr || find_label(*pod.labels, "ray.io/cluster") != nullptr;
}

}  // namespace

std::optional<GangRules> gang_rules_of(const Pod& pod, const Store& /*store*/) {
  const ApplicationInfo& app_info = *pod.app_info;
  GangRules rules{.minimum = {app_info.min_members}, .indivisible = app_info.min_members > 0};
  if (app_info.gang && !app_info.gang->groups.empty()) {
    for (const TaskGroup& group : app_info.gang->groups) rules.minimum.by_group.add(group.name, group.min_member);
    rules.minimum.members = rules.minimum.by_group.total();
    rules.indivisible |= read_gang_policy(app_info.policy_parameters).hard;
  }
  if (rules.minimum.members == 0) return std::nullopt;
  rules.indivisible = app_info.disruption.value_or(rules.indivisible && !outlives_its_workers(pod));
  return rules;
}

}  // namespace troupe::kube
