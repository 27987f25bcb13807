#pragma once

#include <optional>

#include "messages/gang.hpp"
#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::kube {

// The gang that one of our pods declares, with no succeeded members. None if it declares no gang.
std::optional<GangRules> gang_rules_of(const Pod& pod, const Store& store);

}  // namespace troupe::kube
