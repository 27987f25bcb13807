#pragma once

#include <optional>

#include <absl/functional/function_ref.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/node_ranking.hpp"

// The choice of a node for one ask.
//
// Filters say which nodes may take it: room, the ask's NodeFilter, and for an ask that requires no node, that the node
// is neither drained nor reserved. A member of a gang with a preferred topology first tries the domains of the members
// that are placed. Then the ask's preferences decide (NodeRanking), and last the node policy (NodeScorer).
namespace troupe {

// None if no node passes.
std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter);
// With one more filter, for an ask that requires no node.
std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter,
                                    absl::FunctionRef<bool(NodeSlot)> also_passes);

// These two remember no failure, so they may be used while room is taken on trial. They are for an ask that requires no
// node, and ignore its gang's preferred topology.
std::optional<NodeSlot> first_node(const Draft& draft, const NodeSearch& search, double from = lowest_score);
// `first` is the search's first node.
NodeSlot best_node(const Draft& draft, const Ask& ask, const NodeSearch& search, NodeSlot first);

}  // namespace troupe
