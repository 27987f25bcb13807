#pragma once

#include "actors/planner/model/cluster_model.hpp"
#include "messages/reasons.hpp"

namespace troupe {

// Adds to the reasons why their asks do not preempt, or whom they wait for. Each looks at every allocation, so only the
// first few get that. All allocation lists must be fresh, and the model is left as it was.
void add_preemption(Explanation& explanation, const ApplicationEntry& entry, ClusterModel& model, Time now);

}  // namespace troupe
