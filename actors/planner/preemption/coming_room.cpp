#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {

bool ComingRoom::claim(const Ask& ask, const NodeFilter& filter) {
  if (!claimed_) {
    claimed_.emplace();
    for (const auto& [node, room] : draft_.nodes().slots()) {
      if (!room.reservations.empty()) claimed_->try_emplace(node->slot);
    }
  }
  for (auto& [node, claimed] : *claimed_) {
    if (draft_.model().allocations[node].leaving.empty() || draft_.nodes()[node].room.drained) continue;
    if (!ask.size().fits_in(unreserved_on(node) - claimed) || filter.first_unmet(node, {.leaving = true})) continue;
    claimed += ask.size();
    return true;
  }
  return false;
}

void ComingRoom::note_reserved(NodeSlot node) {
  if (claimed_) claimed_->try_emplace(node);
}

Resources ComingRoom::unreserved_on(NodeSlot node) const {
  const NodeRoom& room = draft_.nodes()[node].room;
  Resources coming = room.free + draft_.model().allocations[node].leaving;
  for (const Reservation& reservation : room.reservations) coming -= reservation.ask->size();
  return coming;
}

}  // namespace troupe
