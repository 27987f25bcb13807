#pragma once

#include <cstddef>
#include <cstdint>

// What the shim takes from objects, beyond the API server's own limits. docs/reference/kubernetes.md lists them.
namespace troupe::kube {

inline constexpr std::size_t max_types_in_request = 64;    // of a pod, a task group or a namespace quota
inline constexpr std::size_t max_types_from_users = 2048;  // in all those together, not counting known ones
inline constexpr std::size_t max_task_groups = 256;
inline constexpr std::int64_t max_gang_members = 100'000;  // in all its groups
inline constexpr std::size_t max_annotation_depth = 32;

}  // namespace troupe::kube
