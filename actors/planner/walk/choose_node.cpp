#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

// `first` is the first node anywhere, if there is one.
std::optional<NodeSlot> nearest_its_gang(const Draft& draft, const Ask& ask, const NodeFilter& filter,
                                         absl::FunctionRef<bool(NodeSlot)> also_passes, std::optional<NodeSlot> first) {
  if (!first) return std::nullopt;
  if (const ApplicationEntry* gang = draft.gang_with_topology(ask)) {
    for (const GangDomain& domain : draft.preferred_domains(*gang)) {
      const NodeSearch search{ask.size(), filter, domain, also_passes};
      if (const auto near = first_node(draft, search)) return best_node(draft, ask, search, *near);
    }
  }
  return best_node(draft, ask, {ask.size(), filter, filter.domain(), also_passes}, *first);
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

std::optional<NodeSlot> first_node(const Draft& draft, const NodeSearch& search, double from) {
  return draft.nodes().first_within(search.domain, search.size, search.filter, search.also_passes, from);
}

NodeSlot best_node(const Draft& draft, const Ask& ask, const NodeSearch& search, NodeSlot first) {
  if (const std::optional<NodeRater> rater = draft.rater_for(ask, search.filter))
    return NodeRanking(draft, *rater, search).best().value_or(first);
  return draft.nodes().by_policy(search.size, first, [&](double score) { return first_node(draft, search, score); });
}

}  // namespace troupe
