#pragma once

#include <string>
#include <vector>

#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/volumes/inventory.hpp"

namespace troupe::kube {

// Where a pod's claims stand. The pointers last until the inventory changes.
struct Storage {
  Ties ties;
  std::vector<const Claim*> open_claims;  // that wait for a pod to be placed, the smallest first
  std::vector<const Volume*> volumes;     // of those that are bound
  std::string hold;                       // why the pod cannot be placed yet, if so
  bool lacks_only_a_volume = false;       // a new one may be seen later than the claim that is bound to it
  std::vector<Subject> sources;           // that all this follows from
};

// For foreign and bound pods too, as they use up exclusive claims and attachments.
Storage storage_of(const Pod& pod, const Inventory& inventory);

}  // namespace troupe::kube
