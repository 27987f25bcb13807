#pragma once

#include <optional>

#include "actors/planner/model/cluster_model.hpp"
#include "messages/preemption_report.hpp"

namespace troupe {

// The pods that are leaving for the application's firm reservations: those on the reserved nodes, and those that free
// quota for them elsewhere. Empty if there are none. All allocation lists must be fresh.
std::optional<PreemptionReport> pods_awaited_by(const ApplicationEntry& entry, const ClusterModel& model, Time now);

}  // namespace troupe
