#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "messages/node.hpp"

namespace troupe {

class PeerCounter;

// An allocation in the ConstraintIndex.
struct IndexedAllocation : AllocationTraits {
  NodeSlot node = 0;
  std::uint64_t serial = 0;                          // in the order of arrival
  std::vector<std::shared_ptr<PeerCounter>> repels;  // one for each of its anti-affinity terms
  std::vector<std::shared_ptr<PeerCounter>> sways;   // one for each of its terms that weighs in others' preferences
};

// The allocations on a node that a check is to treat as gone. For the devices of shared pools, those on other nodes
// count too.
struct AssumedGone {
  bool leaving = false;  // those whose release has begun
  std::span<const AskId> asks;
  std::uint64_t holders_before = 0;  // for devices alone: every allocation with a lower serial
};

inline bool is_gone(const IndexedAllocation& allocation, const AssumedGone& gone) {
  return (gone.leaving && allocation.leaving) ||
         std::find(gone.asks.begin(), gone.asks.end(), allocation.ask) != gone.asks.end();
}

// A node in the ConstraintIndex, with those of its allocations that have traits.
struct ConstraintNode {
  NodeRef node;  // null in an unused slot
  NodeTraitsPtr traits;
  std::shared_ptr<const NodeDevices> devices;
  std::vector<std::unique_ptr<IndexedAllocation>> allocations;

  IndexedAllocation* find(AskId ask) const {
    const auto found =
        std::find_if(allocations.begin(), allocations.end(), [&](const auto& each) { return each->ask == ask; });
    return found == allocations.end() ? nullptr : found->get();
  }
};

using ConstraintNodes = std::vector<ConstraintNode>;

}  // namespace troupe
