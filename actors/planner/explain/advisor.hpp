#pragma once

#include "actors/planner/steps/flavor_demand.hpp"
#include "messages/advice.hpp"

namespace troupe {

// All that is in the way of the ask or, if it is a gang's placeholder, of the rest of the gang. Visits every node.
Advice advise(const ApplicationDraft& application, const Ask& ask, Draft& draft, FlavorDemand& demand);

}  // namespace troupe
