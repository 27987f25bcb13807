#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/kubernetes/devices/device_objects.hpp"
#include "runtime/kubernetes/devices/resource_claim.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/interner.hpp"

// The JSON of `resource.k8s.io` to plain values.
namespace troupe::kube {

// What these cannot read, they name in the result.
ClassSpec read_device_class(const Field& object);
ResourceSlice read_resource_slice(const Field& object);
TaintRule read_taint_rule(const Field& object);
ResourceClaim read_resource_claim(const Field& object, Interner<ClaimSpec>& specs);

// These throw Malformed.
std::vector<std::string> read_device_selectors(const Field& selectors);
Nanos read_nanos(const Field& quantity);
NamedAmounts read_named_amounts(const Field& quantities);

}  // namespace troupe::kube
