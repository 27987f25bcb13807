#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/kubernetes/devices/device_cache.hpp"

namespace troupe::kube {

// The state of a pod's ResourceClaims. The pointers are valid until the DeviceCache changes.
struct PodClaims {
  std::vector<const ResourceClaim*> allocated;
  // Only a pod of ours that has no node gets the next three.
  std::vector<const ResourceClaim*> unallocated;
  std::shared_ptr<const DeviceNeeds> needs;  // of those, and then of its extended claim if `needs_extended_claim`
  bool needs_extended_claim = false;

  std::string extended_claim;      // its key, whether or not it exists; empty if the pod cannot have one
  std::string blocked_reason;      // why the pod cannot be placed yet, if so
  bool is_flaw = false;            // that reason is a selector that cannot be evaluated
  bool awaits_template = false;    // or a claim that is still to be made, as it is for a moment for most pods
  std::vector<ObjectKey> sources;  // the objects that were looked up
};

// Foreign and bound pods need it too, as their devices count against their nodes and queues.
PodClaims claims_of(const Pod& pod, DeviceCache& cache);

}  // namespace troupe::kube
