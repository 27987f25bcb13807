#include "runtime/kubernetes/shim/gang_rules.hpp"

namespace troupe::kube {
namespace {

// Spark and Ray replace a lost worker themselves, and go on meanwhile.
bool outlives_its_workers(const Pod& pod) {
  return find_label(pod.labels, "spark-role") != nullptr || find_label(pod.labels, "ray.io/cluster") != nullptr;
}

GangMinimum minimum_in(const PodGroup& group, const Pod& pod) {
  const std::int64_t* of_part = find_in(group.spec.minimum_of_parts, pod.pod_group->part);
  return of_part != nullptr ? GangMinimum{*of_part} : group.spec.minimum;
}

}  // namespace

std::optional<GangRules> gang_rules_of(const Pod& pod, const Store& store) {
  const ApplicationInfo& app_info = *pod.app_info;
  const PodGroup* pod_group = store.pod_groups().group_of(pod);
  GangRules rules{.minimum = pod_group != nullptr ? minimum_in(*pod_group, pod) : GangMinimum()};
  if (rules.minimum.members == 0) rules.minimum.members = app_info.min_members;
  rules.indivisible = rules.minimum.members > 0;
  if (app_info.gang && !app_info.gang->groups.empty()) {
    for (const TaskGroup& group : app_info.gang->groups) rules.minimum.by_group.add(group.name, group.min_member);
    rules.minimum.members = rules.minimum.by_group.total();
    rules.indivisible |= read_gang_policy(app_info.policy_parameters).hard;
  }
  if (rules.minimum.members == 0) return std::nullopt;
  const bool disrupted_whole = pod_group != nullptr && pod_group->spec.disrupted_whole;
  rules.indivisible =
      app_info.disruption.value_or(disrupted_whole || (rules.indivisible && !outlives_its_workers(pod)));
  return rules;
}

}  // namespace troupe::kube
