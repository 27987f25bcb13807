#include "actors/planner/preemption/search_context.hpp"

#include <algorithm>

#include "actors/planner/walk/reservation_picker.hpp"

namespace troupe {

bool SearchContext::must_yield(NodeSlot node) {
  const std::vector<Reservation>& reservations = draft.nodes()[node].room.reservations;
  if (reservations.empty() || reservations.front().is_firm())
    return first_gang != nullptr && !claim.goes_before(*first_gang);
  const Ask& holder = *reservations.front().ask;
  if (holder.id == claim.ask().id || (holder.placeholder && holder.owner == claim.ask().owner) ||
      claim.goes_before({holder.queue, holder.priority, draft.charge_on(node, holder.size())}))
    return false;
  if (holder.priority >= claim.ask().priority) return true;
  const Time expiry = later(holder.created, reservation_timeout);
  if (expiry > draft.now()) outdated = std::min(outdated, expiry);
  return expiry > draft.now();
}

bool SearchContext::may_use(NodeSlot node) const {
  const std::vector<Reservation>& reservations = draft.nodes()[node].room.reservations;
  return shares_nodes || reservations.empty() || !reservations.front().is_firm();
}

}  // namespace troupe
