#pragma once

#include <cstdint>
#include <vector>

#include "actors/planner/preemption/claim.hpp"

namespace troupe {

// A leaf that may give victims to a claim, and at most which. It errs only towards more.
struct VictimSource {
  QueueId leaf{};
  std::int32_t highest_priority = 0;
  Duration min_runtime{};
  // Work that has a type of `guaranteed` goes only while `borrowed` lasts. Both are empty if all its work may go.
  Resources guaranteed;
  Resources borrowed;

  bool operator==(const VictimSource&) const = default;
};

// In the order of their IDs. Claims of sibling leaves mostly get the same list, whatever their sizes.
std::vector<VictimSource> victim_sources_of(const Claim& claim, Draft& draft);

}  // namespace troupe
