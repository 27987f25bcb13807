#include "actors/planner/preemption/coming_room.hpp"

#include <algorithm>

namespace troupe {

bool ComingRoom::claim(const Ask& ask, const NodeFilter& filter) {
  if (!claimed_) {
    claimed_.emplace();
    for (const auto& [node, room] : draft_.nodes().slots()) {
      if (!room.reservations.empty()) claimed_->try_emplace(node->slot);
    }
  }
  const auto has_room = [&](const auto& entry) {
    const auto& [node, claimed] = entry;
    return !draft_.nodes()[node].room.leaving.empty() && !draft_.nodes()[node].room.drained &&
           ask.size().fits_in(unreserved_on(node) - claimed) && !filter.first_unmet(node, {.leaving = true});
  };
  // The search starts at the latest claim, so that a long line of asks does not pass the used-up nodes each time.
  const auto start = claimed_->lower_bound(latest_);
  auto found = std::find_if(start, claimed_->end(), has_room);
  if (found == claimed_->end()) {
    found = std::find_if(claimed_->begin(), start, has_room);
    if (found == start) return false;
  }
  latest_ = found->first;
  found->second += ask.size();
  return true;
}

void ComingRoom::note_reserved(NodeSlot node) {
  if (claimed_) claimed_->try_emplace(node);
}

Resources ComingRoom::unreserved_on(NodeSlot node) const {
  const NodeRoom& room = draft_.nodes()[node].room;
  Resources coming = room.free + draft_.nodes()[node].room.leaving;
  for (const Reservation& reservation : room.reservations) coming -= reservation.ask->size();
  return coming;
}

}  // namespace troupe
