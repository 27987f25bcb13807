#pragma once

#include <string_view>

#include "runtime/base/labels.hpp"

// The labels, annotations and tags that more than one file names.
namespace troupe::kube::keys {

inline constexpr std::string_view application = "yunikorn.apache.org/app-id";
inline constexpr std::string_view queue = "yunikorn.apache.org/queue";
inline constexpr std::string_view user = "yunikorn.apache.org/user.info";
inline constexpr std::string_view user_label = "yunikorn.apache.org/username";
inline constexpr std::string_view task_group = "yunikorn.apache.org/task-group-name";
inline constexpr std::string_view task_groups = "yunikorn.apache.org/task-groups";
inline constexpr std::string_view policy_parameters = "yunikorn.apache.org/schedulingPolicyParameters";
inline constexpr std::string_view allow_preemption = "yunikorn.apache.org/allow-preemption";
inline constexpr std::string_view placeholder = "internal.yunikorn.apache.org/placeholder";
inline constexpr std::string_view older_placeholder = "yunikorn.apache.org/placeholder";
// On a placeholder: the ApplicationInfo::workload of its gang.
inline constexpr std::string_view workload = "troupe/workload";

inline constexpr std::string_view admission_record = "troupe/admission";
inline constexpr std::string_view act = "troupe/act";
inline constexpr std::string_view evict_at = "troupe/evictAt";

inline constexpr std::string_view selected_node = "volume.kubernetes.io/selected-node";

inline constexpr std::string_view whole_cluster = whole_cluster_label;

}  // namespace troupe::kube::keys
