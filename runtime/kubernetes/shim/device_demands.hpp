#pragma once

#include <vector>

#include "runtime/kubernetes/devices/pod_claims.hpp"
#include "runtime/kubernetes/shim/claim_users.hpp"

namespace troupe::kube {

// Works out what each pod's ResourceClaims add to its size and traits.
class DeviceDemands {
 public:
  DeviceDemands(Context& context, ClaimUsers& users)
      : context_(context), users_(users), cache_(context.store.device_cache()) {}

  // Brings the pod's DeviceRecord up to date. Returns whether it now asks for other devices, or through other claims.
  bool refresh(const TrackedPodPtr& tracked, const PodClaims& claims, std::vector<ObjectKey>& dependencies);
  void forget(const TrackedPodPtr& tracked);

  static Shape size_of(const TrackedPod& tracked);
  TraitsPtr with_devices(TraitsPtr traits, const TrackedPod& tracked) const;

 private:
  // The pod's own size, without the extended resources that stand for devices.
  Resources own_size_of(const Pod& pod, const PodClaims& claims, bool waits) const;
  Resources placeholder_size_of(const Pod& pod) const;
  Resources count_of(const ResourceClaim& claim, bool waits, std::vector<ObjectKey>& dependencies) const;

  Context& context_;
  ClaimUsers& users_;
  DeviceCache& cache_;
};

}  // namespace troupe::kube
