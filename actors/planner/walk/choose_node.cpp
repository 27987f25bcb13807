#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

// `best` is the best node anywhere, if there is one.
std::optional<NodeSlot> nearest_its_gang(const Draft& draft, const Ask& ask, const NodeFilter& filter,
                                         absl::FunctionRef<bool(NodeSlot)> also_passes, std::optional<NodeSlot> best) {
  const ApplicationEntry* gang = best ? draft.gang_with_topology(ask) : nullptr;
  if (gang == nullptr) return best;
  for (const GangDomain& domain : draft.preferred_domains(*gang)) {
    if (const auto near = draft.nodes().first_within(domain, ask.size(), filter, also_passes)) return near;
  }
  return best;
}

}  // namespace

std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter) {
  if (ask.required_node.empty()) {
    const auto any = [](NodeSlot) { return true; };
    return nearest_its_gang(draft, ask, filter, any, draft.nodes().first_with_room(ask.shape, filter));
  }
  const NodeIndex::Entry* only = draft.nodes().find(ask.required_node);
  if (only == nullptr || !ask.size().fits_in(only->room.free) || !filter.passes(only->node->slot)) return std::nullopt;
  return only->node->slot;
}

std::optional<NodeSlot> choose_node(const Draft& draft, const Ask& ask, const NodeFilter& filter,
                                    absl::FunctionRef<bool(NodeSlot)> also_passes) {
  return nearest_its_gang(draft, ask, filter, also_passes,
                          draft.nodes().first_with_room(ask.shape, filter, also_passes));
}

}  // namespace troupe
