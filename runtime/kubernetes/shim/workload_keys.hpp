#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/kubernetes/shim/tracked_application.hpp"

// The keys under which the ApplicationGrouper finds the application of a pod that has an ApplicationInfo::workload.
// Each holds the pod's namespace, user and groups. `queue` is the one that the pod would be admitted to.
namespace troupe::kube {

// This key has the queue that the pod itself names, so that a reload or an edit of its PodGroup does not split a gang.
GroupingKey workload_key(const TrackedPod& tracked);

// The keys to try next: of the workload's pods that reach the same queue by another name, and of a bare pod that has
// defined this pod's task group, as a driver does for its executors.
std::vector<GroupingKey> further_keys_to_try(const TrackedPod& tracked, std::string_view queue);
// Those keys for the application that this pod starts.
std::vector<GroupingKey> further_keys_to_offer(const TrackedPod& tracked, std::string_view queue);

}  // namespace troupe::kube
