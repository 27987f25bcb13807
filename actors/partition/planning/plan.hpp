#pragma once

#include <vector>

#include "actors/partition/application_directory.hpp"
#include "messages/work.hpp"

namespace troupe {

struct Decision {
  const ApplicationEntry* application = nullptr;
  ApplicationEvent event;
};

struct NodeDecision {
  NodeSlot node = 0;
  NodeEvent event;
};

struct Plan {
  // Bounds how long one plan holds up the partition.
  static constexpr std::size_t max_decisions = 8192;

  std::vector<NodeDecision> node_changes;  // these go first: a node may refuse a grant
  std::vector<Decision> decisions;
  std::vector<QueueId> quotas_enforced;
  bool wants_occupants = false;  // it stopped for want of fresh lists from the nodes
  Time deadline = never;         // when time alone may change the outcome; only of a plan that decided nothing

  bool decided() const { return !decisions.empty() || !quotas_enforced.empty(); }
  bool full() const { return decisions.size() >= max_decisions; }
};

}  // namespace troupe
