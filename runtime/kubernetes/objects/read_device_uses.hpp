#pragma once

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

namespace troupe::kube {

// Null if the pod has nothing to do with devices. Read its node, application and size first. Throws Malformed.
std::shared_ptr<const DeviceUses> read_device_uses(const Field& object, const Pod& pod);

}  // namespace troupe::kube
