#pragma once

#include <vector>

#include "runtime/kubernetes/shim/application_grouper.hpp"

namespace troupe::kube {

// An application may have only waiting pods left at a restart. This gives such a pod the admission record of a finished
// pod just like it, if it was already waiting while that one ran. Call it once, for the pods of the first step.
void lend_finished_records(std::vector<Newcomer>& newcomers, Context& context);

}  // namespace troupe::kube
