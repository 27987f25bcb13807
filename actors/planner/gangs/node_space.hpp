#pragma once

#include <utility>
#include <vector>

#include "actors/planner/model/node_index.hpp"
#include "messages/offers.hpp"

namespace troupe {

// The room that a gang may find on one node, now or later.
struct NodeSpace {
  NodeSlot node = 0;
  Resources room;
  Resources ready;  // the part of `room` that is free now or being released
};

// Where each member of a gang goes.
using Packing = std::vector<std::pair<const WaitingAsk*, NodeSlot>>;

// What quotas would count the members as on their nodes.
Resources charge_of(const Packing& packing, const FlavorIndex& flavors);

// The shares of `size` that the room lacks, added up over its types.
double lack_in(const Resources& room, const Resources& size);
// How many times the room holds `size`, added up over its types.
double slack_in(const Resources& room, const Resources& size);

// Whether the member may use the node, apart from its room and its constraints.
inline bool admits(const NodeIndex::Entry& entry, const Ask& member) {
  return member.required_node.empty() ? !entry.room.drained : member.required_node == entry.node->name;
}

// Adds up one part of the spaces, ignoring negative amounts.
Resources sum_of(const std::vector<NodeSpace>& spaces, Resources NodeSpace::* part);

// The nodes that are not reserved, with the room that they have now.
std::vector<NodeSpace> free_spaces(const NodeIndex& nodes);

}  // namespace troupe
