#pragma once

#include "actors/planner/preemption/failed_preemptions.hpp"
#include "actors/planner/preemption/winnable_room.hpp"

namespace troupe {

// What one plan leaves for the next about queue preemption.
struct PreemptionMemory {
  FailedPreemptions failures;
  WinnableRoom without_victims{{}};
  WinnableRooms with_victims;
};

}  // namespace troupe
