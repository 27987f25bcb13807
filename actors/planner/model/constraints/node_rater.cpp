#include "actors/planner/model/constraints/node_rater.hpp"

#include <algorithm>

#include "actors/planner/model/devices/option_rating.hpp"

namespace troupe {

Rating NodeRater::rate(NodeSlot slot) const {
  const ConstraintNode& entry = (*nodes)[slot];
  const auto repels = [&](const Taint& taint) { return !tolerates(constraints->node.tolerations, taint); };
  Rating rating{.taints = std::ranges::count_if(entry.traits->soft_taints, repels),
                .affinity = weight_of(constraints->preferred.nodes, *entry.traits, entry.node->name)};
  for (const auto& [counter, weight] : peers) rating.peers += std::int64_t{weight} * counter->on(slot);
  if (choices != nullptr) rating.options = rate_options(*choices, slot);
  if (!has_spread_labels(slot)) return rating;
  for (const SpreadPeers& each : spreads) rating.crowds.push_back(each.counter->on(slot));
  return rating;
}

bool NodeRater::has_spread_labels(NodeSlot slot) const {
  return std::ranges::all_of(spreads,
                             [&](const SpreadPeers& each) { return each.counter->domain_of(slot) != nullptr; });
}

std::int64_t weight_of(const std::vector<PreferredNodes>& terms, const NodeTraits& node, const std::string& name) {
  std::int64_t sum = 0;
  for (const auto& [weight, selector] : terms) sum += matches(selector, node.labels, name) ? weight : 0;
  return sum;
}

}  // namespace troupe
