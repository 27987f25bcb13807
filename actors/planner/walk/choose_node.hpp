#pragma once

#include <optional>

#include <absl/functional/function_ref.h>

#include "actors/planner/draft/draft.hpp"

// The choice of a node for one ask: filters say which nodes may take it, and a score says which of those is best.
//
// The filters are room, the ask's NodeFilter, and for an ask that requires no node, that the node is neither drained
// nor reserved. The score is node_score(). It is the same for every ask, so the node index keeps the nodes in its order
// and the first that passes is the best. A member of a gang with a preferred topology first tries the domains of the
// members that are placed. Any other score that depends on the ask is to be applied here too.
namespace troupe {

// None if no node passes.
std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter);
// With one more filter, for an ask that requires no node.
std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter,
                                    absl::FunctionRef<bool(NodeSlot)> also_passes);

}  // namespace troupe
