#pragma once

#include <cstdint>

#include <absl/container/inlined_vector.h>

#include "actors/planner/model/constraints/peer_counters.hpp"

namespace troupe {

class DeviceFilter;

// How a node meets one ask's preferences, before it is compared with other nodes.
struct Rating {
  std::int64_t taints = 0;    // the soft ones that the ask does not tolerate
  std::int64_t affinity = 0;  // the weights of the node terms that it matches
  std::int64_t peers = 0;     // the weights of the peers in its domains
  std::int64_t options = 0;   // how early the options are that its device requests get
  // The peers in its domain for each spread. Empty if it lacks the label of any.
  absl::InlinedVector<int, 2> crowds;
};

// Rates nodes by one ask's preferences, and by those of the allocations that match it. It is valid until the next
// decision.
struct NodeRater {
  struct WeighedPeers {
    const PeerCounter* counter = nullptr;
    std::int32_t weight = 0;
  };
  struct SpreadPeers {
    const PeerCounter* counter = nullptr;
    std::int32_t max_skew = 1;
  };

  Rating rate(NodeSlot slot) const;
  bool has_spread_labels(NodeSlot slot) const;

  const Constraints* constraints = nullptr;
  const ConstraintNodes* nodes = nullptr;
  PeerCounters* counters = nullptr;
  const DeviceFilter* choices = nullptr;  // null unless a device request has several options
  absl::InlinedVector<WeighedPeers, 2> peers;
  absl::InlinedVector<SpreadPeers, 2> spreads;
  absl::InlinedVector<const Topology*, 2> required_topologies;  // of the rules about peers that the ask must meet
};

std::int64_t weight_of(const std::vector<PreferredNodes>& terms, const NodeTraits& node, const std::string& name);

}  // namespace troupe
