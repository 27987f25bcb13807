#pragma once

#include <functional>
#include <span>
#include <vector>

#include "messages/batch_sizes.hpp"
#include "messages/fleet_work.hpp"

namespace troupe {

struct Decision {
  ApplicationId application{};
  ApplicationEvent event;
};

// Is shown a long plan's decisions so far, now and then. They are final, so it may move events out of them.
using PlanFollower = std::function<void(std::span<Decision>)>;

// A queue was above its maximum for too long, and victims that hold `freed` were chosen in it.
struct EnforcedQuota {
  QueueId queue{};
  Resources max;
  Resources freed;
};

// The result of one call of the planner: the decisions for the partition to commit.
struct Plan {
  std::vector<NodeDecision> node_changes;  // these go first: a node may refuse a grant
  std::vector<Decision> decisions;
  std::vector<EnforcedQuota> quotas_enforced;
  std::vector<Duration> victim_searches;  // how long each took, for the metrics
  bool wants_allocation_lists = false;    // it stopped because it needs fresh allocation lists from the nodes
  Time deadline = never;                  // if it decided nothing: when time alone may change that

  bool decided() const { return !decisions.empty() || !quotas_enforced.empty(); }
  bool full(const BatchSizes& sizes) const { return decisions.size() >= sizes.decisions_per_plan; }
};

}  // namespace troupe
