#pragma once

#include <optional>

#include "actors/planner/model/cluster_model.hpp"
#include "messages/reasons.hpp"
#include "messages/start_estimate.hpp"

namespace troupe {

// Beyond one look at each allocation, an estimate may take this many steps. A step is about one look at a node or an
// ask.
inline constexpr std::size_t steps_for_an_estimate = 2'000'000;

// Adds when the application will start, or what keeps that unknown. It adds nothing if the application is about to
// start, will evict for its room, or never could start. All allocation lists must be fresh, and the model is left as it
// was.
void add_start(Explanation& explanation, const ApplicationEntry& entry, ClusterModel& model, Time now,
               bool reservations);

}  // namespace troupe
