#pragma once

#include <vector>

#include "messages/work.hpp"

// The fleet is the parent of a partition's nodes. It sorts what the partition sends into one batch for each node.
namespace troupe {

struct NodeDecision {
  NodeSlot node = 0;
  NodeEvent event;
};

struct FleetWork {
  std::vector<NodeRef> joining;
  std::vector<NodeDecision> changes;

  bool empty() const { return joining.empty() && changes.empty(); }
};

struct FleetReport {
  std::vector<NodeReport> nodes;
};

// Commits that the planner has checked against an equal copy of each node's room. Nobody answers them.
struct FleetGrants {
  std::vector<NodeDecision> commits;
};

// One node's part of FleetGrants.
struct NodeGrants {
  NodeWork work;
};

// The nodes that are to send the partition their views, and their occupants.
struct FleetQuery {
  std::vector<NodeSlot> views;
  std::vector<NodeSlot> occupants;

  bool empty() const { return views.empty() && occupants.empty(); }
};

}  // namespace troupe
