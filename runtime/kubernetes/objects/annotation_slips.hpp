#pragma once

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/pod.hpp"

namespace troupe::kube {

// Warns of a gang's settings that are written so that they have no effect, as the pods would then start one by one.
void warn_of_annotation_slips(const Field& annotations, const ApplicationInfo& app_info, Pod& pod);

}  // namespace troupe::kube
