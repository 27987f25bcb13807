#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "messages/requests.hpp"
#include "runtime/kubernetes/objects/cluster.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/pool.hpp"

// What the core is told of an object. A null namespace or class is one that is not known.
namespace troupe::kube {

AddNode addition_of(const Node& node, bool drained);

// Forced if the pod has a node, or if `forced`. The user's groups are as the pod gives them: pass the result through
// a UserResolver.
ApplicationSpec application_of(const Pod& originator, const Namespace* space, bool forced);

// What a pod's claims add to its constraints.
struct Storage {
  std::vector<NodeChoice> choices;
  std::vector<std::string> exclusive_claims;  // no two pods may run with the same one
  std::string hold;                           // why the pod cannot be placed yet, if so
};

// Each gives null if there is no such object. The claim is one in the pod's namespace.
using FindClaim = std::function<const Claim*(const std::string& name)>;
using FindVolume = std::function<const Volume*(const std::string& name)>;

// For foreign and bound pods too, as they use up exclusive claims.
Storage storage_of(const Pod& pod, const FindClaim& find_claim, const FindVolume& find_volume);

// Equal traits share one object, so comparing the pointers tells whether they changed.
TraitsPtr traits_of(const Pod& pod, const Namespace* space, const Storage& storage, Pool& pool);

// For our pods and foreign ones. The caller sets `originator`, and may clear `task_group`.
std::shared_ptr<Ask> ask_of(const Pod& pod, TraitsPtr traits, const PriorityClass* priority_class);

}  // namespace troupe::kube
