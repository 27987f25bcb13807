#pragma once

#include <random>
#include <span>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/devices/device_cache.hpp"
#include "runtime/kubernetes/devices/extended_claim.hpp"

// The calls that write ResourceClaims.
namespace troupe::kube {

// These get 409 if the claim has changed since it was read.
Call set_claim_finalizer(const ResourceClaim& claim, bool present);
Call set_consumers(const ResourceClaim& claim, const std::vector<Consumer>& consumers);
Call clear_allocation(const ResourceClaim& claim);
// The next step in deleting it: the finalizer goes first.
Call discard_claim(const ResourceClaim& claim);

struct NewAllocation {
  std::span<const DevicePick> picks;  // whose devices and classes the cache has
  std::string node;
  Consumer consumer;
  Time time{};
};
Call allocate_claim(const ResourceClaim& claim, const NewAllocation& allocation, DeviceCache& cache,
                    std::mt19937_64& random);

// It has the finalizer from the start.
Call create_extended_claim(const Pod& pod, const std::vector<const ClaimOption*>& requests);
// Tells the kubelet of the pod's extended claim or, without mappings, that there is none.
Call mark_extended_claim(const Pod& pod, const std::vector<RequestMapping>& mappings);

}  // namespace troupe::kube
