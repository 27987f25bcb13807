#include "actors/planner/gangs/held_room.hpp"

#include <utility>

namespace troupe {

const Resources* HeldRoom::spare_on(NodeSlot node) const {
  const auto held = spares_.find(node);
  return held == spares_.end() ? nullptr : &held->second;
}

std::optional<NodeSlot> HeldRoom::first_with_spare_room(const NodeIndex& nodes, const Resources& size,
                                                        const NodeFilter& filter) {
  const auto list = [&](NodeSlot slot) {
    NodeRoom room = nodes[slot].room;
    if (const Resources* spare = spare_on(slot)) room.free.lower_to(*spare);
    by_spare_room_.update(slot, nodes[slot].node, room, nodes.score_of(slot));
  };
  visit_changed(nodes.changes(), nodes_position_, nodes.slot_count(), list);
  visit_changed(changes_, own_position_, nodes.slot_count(), list);
  const DomainIndex::Group* all = by_spare_room_.find({});
  if (all == nullptr) return std::nullopt;
  const auto takes = [&](NodeSlot slot) {
    const Resources* spare = spare_on(slot);
    return size.fits_in(nodes[slot].room.free) && (spare == nullptr || size.fits_in(*spare)) && filter.passes(slot);
  };
  const auto first_from = [&](double score) { return all->first(size, takes, score); };
  const std::optional<NodeSlot> first = first_from(lowest_score);
  return first ? std::optional(nodes.by_policy(size, *first, first_from)) : std::nullopt;
}

void HeldRoom::replace(Spares spares, ApplicationId holder) {
  for (const auto& [node, spare] : spares_) {
    if (!spares.contains(node)) changes_.add(node);
  }
  for (const auto& [node, spare] : spares) {
    if (const Resources* before = spare_on(node); before == nullptr || *before != spare) changes_.add(node);
  }
  spares_ = std::move(spares);
  holder_ = holder;
}

void HeldRoom::hold(NodeSlot node, Resources spare) {
  if (const Resources* before = spare_on(node); before != nullptr && *before == spare) return;
  spares_[node] = std::move(spare);
  changes_.add(node);
}

void HeldRoom::release(NodeSlot node) {
  if (spares_.erase(node) > 0) changes_.add(node);
}

void HeldRoom::charge(NodeSlot node, const Resources& size) {
  const auto held = spares_.find(node);
  if (held == spares_.end()) return;
  before_charges_.try_emplace(node, held->second);
  held->second -= size;
  changes_.add(node);
}

void HeldRoom::forget_charges() {
  for (auto& [node, spare] : std::exchange(before_charges_, {})) hold(node, std::move(spare));
}

}  // namespace troupe
