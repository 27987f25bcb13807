#pragma once

#include <functional>

#include "actors/planner/draft/plan.hpp"

namespace troupe {

struct PlannerOptions {
  bool reservations = true;
  std::function<Time()> stopwatch;  // times the searches for victims, if it is set; no decision depends on it
  PlanFollower follower;
};

}  // namespace troupe
