#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/shim/context.hpp"
#include "runtime/kubernetes/shim/device_demands.hpp"
#include "runtime/kubernetes/shim/node_tracker.hpp"
#include "runtime/kubernetes/shim/outside_pods.hpp"
#include "runtime/kubernetes/volumes/pod_storage.hpp"

namespace troupe::kube {

// Keeps a TrackedPod for each pod of the store, and keeps the core's asks and allocations in step with them.
class PodTracker {
 public:
  PodTracker(Context& context, NodeTracker& nodes, DeviceDemands& demands)
      : context_(context), nodes_(nodes), demands_(demands), outside_(context, nodes) {}

  // Takes the store's version of the pod, or notes that it is gone, and marks it dirty.
  void refresh(const std::string& uid);
  void mark_dependants_dirty(const ObjectKey& object_key);
  // Sends the pods of a node to the core anew, after the node was added, removed or replaced.
  void resync_pods_on(const std::string& node);
  // Has the core told when the running pods were bound.
  void report_starts();
  // Null if no pod has this UID.
  TrackedPodPtr find(const std::string& uid) const;
  // The pod that a notice from the core is about. Null if the shim has withdrawn that ask since.
  TrackedPodPtr find_current(const Ask& ask) const;
  // Notes that the core has answered for the allocation, or no longer needs to.
  void acknowledge(CoreAllocation& allocation);
  // Whether the core may have chosen this node without knowing of a pod that already runs there.
  bool awaits_ack_on(const std::string& node) const { return acks_awaited_.contains(node); }

  // Adds, updates or releases the pod's ask or allocation, so that the core agrees with the pod's state.
  void sync(const TrackedPodPtr& tracked, const PodStorage& storage, const PodClaims& claims);

 private:
  // Why the pod cannot be placed now. Empty if it can.
  std::string blocked_reason_for(const TrackedPod& tracked, const PodStorage& storage, const PodClaims& claims) const;
  TraitsPtr traits_for(const TrackedPodPtr& tracked, const PodStorage& storage,
                       std::vector<ObjectKey>& dependencies) const;
  // A routine wait gets no event.
  void report_blocked(TrackedPod& tracked, std::string blocked_reason, bool is_routine);
  // How the core should count the pod. Nothing if the core should not see it.
  std::optional<Assignment> assignment_for(const TrackedPod& tracked) const;
  void withdraw_from_outside(TrackedPod& tracked) const;
  void put(TrackedPod& tracked);
  void keep_in_core(TrackedPod& tracked, const Assignment& assignment, TraitsPtr traits);
  void release(TrackedPod& tracked);
  void set_dependencies(const TrackedPodPtr& tracked, std::vector<ObjectKey> dependencies);
  void take_claims(const TrackedPod& tracked, std::vector<std::string> claims);

  Context& context_;
  const NodeTracker& nodes_;
  DeviceDemands& demands_;
  OutsidePods outside_;
  absl::flat_hash_set<TrackedPodPtr, ByUid, ByUid> pods_;
  absl::node_hash_map<ObjectKey, PodSet> dependants_;  // the pods' `dependencies` point to its keys
  absl::flat_hash_map<const TrackedPod*, std::vector<std::string>>
      exclusive_claims_;                                 // the ReadWriteOncePod claims held
  absl::flat_hash_map<std::string, int> claim_holders_;  // by ReadWriteOncePod claim: its pods with a node
  absl::flat_hash_map<std::string, int> acks_awaited_;   // by node
  std::uint64_t arrivals_ = 0;
  std::uint32_t serials_ = 0;
};

}  // namespace troupe::kube
