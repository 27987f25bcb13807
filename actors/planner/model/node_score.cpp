#include "actors/planner/model/node_score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace troupe {
namespace {

// Within a tier the usage decides. That of an overcommitted node is above 1.
constexpr double tier_width = 4;
constexpr double max_usage = 3;
// An accelerator is of use while this much of its share of the node's CPU and memory is free.
constexpr double needed_share = 0.5;

double start_of_next_tier(double score) {
  const double next = (std::floor(score / tier_width) + 1) * tier_width;
  return next > score ? next : std::nextafter(score, std::numeric_limits<double>::infinity());
}

}  // namespace

double NodeScorer::score(const Resources& capacity, const Resources& free) const {
  const double used = usage(capacity, free);
  if (order_.policy != NodePolicy::Compact) return order_.policy == NodePolicy::Binpacking ? -used : used;
  const Accelerators::Count count = accelerators_.on(capacity, free);
  // Of two nodes with as many free, the one that is still whole comes later.
  const double tier = count.all == 0 ? 0 : 1 + 2 * count.free + (count.free == count.all ? 1 : 0);
  return tier * tier_width + std::clamp(used, 0.0, max_usage);
}

bool NodeScorer::packs(double score) const { return order_.policy == NodePolicy::Compact && score >= tier_width; }

NodeSlot NodeScorer::choose(const Resources& size, const Node& first, FirstFrom first_from) const {
  NodeSlot best = first.slot;
  if (order_.policy != NodePolicy::Compact) return best;
  double least = std::numeric_limits<double>::infinity();
  for (std::optional<Node> node = first; node;
       node = first_from(start_of_next_tier(score(*node->capacity, *node->free)))) {
    const double lost = newly_stranded(*node, size);
    if (lost <= 0) return node->slot;
    if (lost < least) {
      least = lost;
      best = node->slot;
    }
  }
  return best;
}

double NodeScorer::usage(const Resources& capacity, const Resources& free) const {
  double used = 0;
  double weights = 0;
  for (const auto& [type, weight] : order_.weights) {
    const Amount whole = capacity[type];
    if (whole == 0 || weight == 0) continue;
    used += weight * (1 - to_double(free[type]) / to_double(whole));
    weights += weight;
  }
  return weights == 0 ? 0 : used / weights;
}

// The free accelerators that lack the CPU or memory to be used, once `taken` is gone too.
double NodeScorer::stranded(const Node& node, const Resources& taken) const {
  const Accelerators::Count count = accelerators_.on(*node.capacity, *node.free, taken);
  double usable = count.free;
  for (const ResourceType type : {ResourceType::Vcore, ResourceType::Memory}) {
    const Amount whole = (*node.capacity)[type];
    if (whole <= 0) continue;
    const double share = to_double(std::max<Amount>((*node.free)[type] - taken[type], 0)) / to_double(whole);
    usable = std::min(usable, count.all * share / needed_share);
  }
  return count.free - usable;
}

// It is rounded, so that losses which differ only by floating-point error are equal.
double NodeScorer::newly_stranded(const Node& node, const Resources& size) const {
  constexpr double steps = 1U << 20U;
  return std::round((stranded(node, size) - stranded(node, {})) * steps);
}

}  // namespace troupe
