#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/kubernetes/devices/extended_claim.hpp"
#include "runtime/kubernetes/shim/binder.hpp"
#include "runtime/kubernetes/shim/claim_users.hpp"
#include "runtime/kubernetes/shim/claim_writer.hpp"

namespace troupe::kube {

// How long the driver of an allocated device has to report its binding conditions.
inline constexpr Duration binding_conditions_timeout = std::chrono::minutes(10);

// Why the claim's devices will never be ready. Empty if they are, or may yet be.
std::string binding_failure_of(const ClaimAllocation& allocation, Time now);

// Allocates and reserves a placed pod's ResourceClaims, and then hands the pod to the Binder. Each step follows from
// what the store shows, so a step that fails or was left by an earlier process needs no care of its own.
class DeviceBinder {
 public:
  DeviceBinder(Context& context, Binder& binder, const ClaimUsers& users, ClaimWriter& writer)
      : context_(context), binder_(binder), users_(users), writer_(writer), cache_(context.store.device_cache()) {}

  void note_placement(TrackedPod& tracked, const Ask& placed) const;
  // Takes a pod whose volumes are bound.
  void start(const TrackedPodPtr& tracked);
  void reconcile(const TrackedPodPtr& tracked);

 private:
  // One claim of the pod that is being bound.
  struct Use {
    TrackedPodPtr tracked;
    std::string key;
    std::string uid;                    // as the core was told of it
    const ClaimNeeds* needs = nullptr;  // null if it had devices already
    std::vector<DevicePick> picks;
  };

  // Each of these takes the next step, and returns whether none was left.
  bool advance(const Use& use);
  bool provide_extended_claim(const Use& use);
  bool name_extended_claim(const TrackedPodPtr& tracked);
  bool has_ready_devices(const Use& use, const ClaimAllocation& allocation);

  void allocate(const Use& use, const ResourceClaim& claim);
  void await_allocation(const Use& use);
  void reserve(const Use& use, const ResourceClaim& claim);
  // Why a pick is no longer to be had. Empty if all are.
  std::string conflict_of(const std::vector<DevicePick>& picks, const ClaimSpec& spec) const;
  bool reaches(const TrackedPod& tracked, const ClaimAllocation& allocation) const;
  ExtendedPlan extended_plan_of(const TrackedPod& tracked) const;
  void write(const Use& use, Call call, std::vector<DevicePick> picks = {});
  void look_again_at(Time time, const TrackedPodPtr& tracked);
  void ask_again(const TrackedPodPtr& tracked);
  void fail(const TrackedPodPtr& tracked, const std::string& cause);

  Context& context_;
  Binder& binder_;
  const ClaimUsers& users_;
  ClaimWriter& writer_;
  DeviceCache& cache_;
};

}  // namespace troupe::kube
