#pragma once

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// The pod that gives an application its queue, user and gang. The application must have a real pod.
// If it has an admission record, this is the pod that the record names, even if that is gone.
PodPtr originator_of(const TrackedApplication& app, const Context& context);

}  // namespace troupe::kube
