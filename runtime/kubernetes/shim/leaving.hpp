#pragma once

#include "runtime/kubernetes/shim/context.hpp"

// Whether the core may count on a pod's room to come free.
namespace troupe::kube {

// A pod is overdue this long after its grace period has ended, or after the API server first refused to delete it.
inline constexpr Duration overdue_after = std::chrono::minutes(1);

// The pod's traits, with what its manifest does not say: that the shim is deleting it, or that it is overdue. Sets a
// timer that marks the pod dirty when time alone changes them.
TraitsPtr with_leaving(TraitsPtr traits, const TrackedPodPtr& tracked, Context& context);

}  // namespace troupe::kube
