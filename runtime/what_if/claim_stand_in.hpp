#pragma once

#include <string>

#include "runtime/kubernetes/api/call.hpp"
#include "runtime/what_if/new_objects.hpp"

// What the API server, the provisioners and the controller manager would do with claims. Each succeeds at once.
namespace troupe::what_if {

// The shim has chosen a node for this PersistentVolumeClaim, or a claim for this volume.
void provision_claim(const std::string& key, NewObjects& objects);
void bind_volume(const std::string& name, NewObjects& objects);

// Applies a write to a ResourceClaim. The name is empty for one that the call creates.
void write_resource_claim(const kube::Call& call, const std::string& ns, const std::string& name, NewObjects& objects,
                          Time now);
// Frees the devices that only this pod has used.
void release_resource_claims(const kube::Pod& gone, NewObjects& objects);

}  // namespace troupe::what_if
