#pragma once

#include <memory>
#include <string_view>

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

// What ties a gang's pods together, other than an application ID.
namespace troupe::kube {

// The PodGroup that the pod names. Null if it names none. Read its labels first.
std::shared_ptr<const PodGroupRef> read_pod_group_ref(const Field& object, const Pod& pod);
// The pod's role in a Volcano PodGroup. Empty if it has none.
std::string_view read_volcano_role(const Field& object, const Pod& pod);

// Gives a gang's pod that has no ID its `application` and its `workload`. It leaves any other pod as it is.
// Read the pod's PodGroup and the gang's annotations first.
void read_workload(const Field& metadata, const Pod& pod, ApplicationInfo& app_info);

}  // namespace troupe::kube
