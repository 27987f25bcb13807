#pragma once

#include <vector>

#include "actors/partition/gangs/packer.hpp"
#include "actors/partition/planning/draft.hpp"

namespace troupe {

// Wins back a guarantee for a whole gang, if all of it will then fit; otherwise nobody is evicted. `ready` are the
// nodes as they will be after the releases under way. It needs fresh occupant lists. Returns whether it evicted any.
bool preempt_for(const WholeGang& gang, ApplicationDraft& application, const std::vector<Berth>& ready, Draft& draft);

}  // namespace troupe
