#include "runtime/kubernetes/shim/workload_keys.hpp"

#include <fmt/format.h>

namespace troupe::kube {
namespace {

// The owner of any other key starts with a digit.
GroupingKey key_for(const TrackedPod& tracked, std::string subject, std::string_view kind, std::string_view queue) {
  std::string owner(kind);
  const auto append = [&](std::string_view part) { owner += fmt::format(" {}:{}", part.size(), part); };
  append(queue);
  append(tracked.app_info->user);
  for (const std::string& group : tracked.app_info->groups) append(group);
  return {std::move(subject), tracked.pod->ns, std::move(owner)};
}

GroupingKey admitted_key(const TrackedPod& tracked, std::string_view queue) {
  return key_for(tracked, tracked.app_info->workload, "admitted", queue);
}

GroupingKey task_group_key(const TrackedPod& tracked, const std::string& group, std::string_view queue) {
  return key_for(tracked, group, "task group", queue);
}

}  // namespace

GroupingKey workload_key(const TrackedPod& tracked) {
  const ApplicationInfo& app_info = *tracked.app_info;
  return key_for(tracked, app_info.workload, "named", app_info.has_group_queue ? std::string_view() : app_info.queue);
}

std::vector<GroupingKey> further_keys_to_try(const TrackedPod& tracked, std::string_view queue) {
  if (queue.empty()) return {};
  std::vector<GroupingKey> keys{admitted_key(tracked, queue)};
  const ApplicationInfo& app_info = *tracked.app_info;
  if (!app_info.gang && app_info.min_members == 0 && !tracked.pod->pod_group) {
    keys.push_back(task_group_key(tracked, app_info.task_group, queue));
  }
  return keys;
}

std::vector<GroupingKey> further_keys_to_offer(const TrackedPod& tracked, std::string_view queue) {
  if (queue.empty()) return {};
  std::vector<GroupingKey> keys{admitted_key(tracked, queue)};
  if (const Gang* gang = tracked.app_info->gang.get(); gang != nullptr && tracked.pod->bare()) {
    for (const TaskGroup& group : gang->groups) keys.push_back(task_group_key(tracked, group.name, queue));
  }
  return keys;
}

}  // namespace troupe::kube
