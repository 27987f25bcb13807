#pragma once

#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/preemption/claim.hpp"
#include "messages/preemption_report.hpp"

namespace troupe {

// Counts the pods that have what the claim lacks, on the nodes that it could use or under the maximum in its way, by
// what protects each. `gang` is null for a single ask. All allocation lists must be fresh.
void count_shields(PreemptionReport& report, const Claim& claim, const Gang* gang, Draft& draft);

}  // namespace troupe
