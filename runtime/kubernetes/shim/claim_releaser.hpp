#pragma once

#include <string>

#include "runtime/kubernetes/shim/claim_users.hpp"
#include "runtime/kubernetes/shim/claim_writer.hpp"

namespace troupe::kube {

// Takes back what ResourceClaims hold for pods that have not been bound. The controller manager does that only for pods
// that have ended.
class ClaimReleaser {
 public:
  ClaimReleaser(Context& context, const ClaimUsers& users, ClaimWriter& writer)
      : context_(context), users_(users), writer_(writer), cache_(context.store.device_cache()) {}

  void reconcile(const TrackedPodPtr& tracked);

 private:
  // Null if the claim should stay as it is.
  std::optional<Call> next_write(const TrackedPod& tracked, const ResourceClaim& claim) const;
  bool should_clear(const TrackedPod& tracked, const ResourceClaim& claim, const ClaimAllocation& allocation) const;

  Context& context_;
  const ClaimUsers& users_;
  ClaimWriter& writer_;
  DeviceCache& cache_;
};

}  // namespace troupe::kube
