#include "actors/planner/preemption/firm_reservation.hpp"

#include <algorithm>

#include "actors/planner/preemption/claim.hpp"
#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {
namespace {

// Whether a victim on the node is under notice for the application of `ask`, and would be spared rather than go for
// `other`.
bool has_victim_of_its_own(const Ask& ask, const Ask& other, NodeSlot node, Draft& draft) {
  const ApplicationIndex& applications = draft.model().applications;
  return std::ranges::any_of(applications.under_notice(), [&](ApplicationId id) {
    return std::ranges::any_of(applications.at(id).offer->noticed, [&](const NoticedAllocation& victim) {
      const AskPtr& preemptor = victim.eviction->preemptor;
      const bool is_its_own = preemptor ? preemptor->owner == ask.owner
                                        : victim.eviction->restored && may_count_on(ask, *victim.ask, draft);
      return victim.node->slot == node && is_its_own && !may_count_on(other, *victim.ask, draft);
    });
  });
}

// For an ask that awaits victims, and so holds its own quota.
bool has_quota(const Ask& ask, Draft& draft) {
  const ApplicationEntry* entry = draft.model().applications.find(ask.owner);
  return entry != nullptr && !entry->is_stopped() && draft.application(*entry).fits_quotas(ask.size(), ask.charge());
}

}  // namespace

bool must_leave_free_room(const Ask& ask, NodeSlot node, Draft& draft) {
  const NodeRoom& room = draft.nodes()[node].room;
  if (room.reservations.size() <= (room.is_reserved_for(ask) ? 1U : 0U)) return false;
  Resources free = room.free;
  bool is_ahead = true;  // of the ask, in waiting for victims
  for (const Reservation& other : room.reservations) {
    is_ahead &= other.ask->id != ask.id || !other.awaits_victims;
    if (!other.awaits_victims || other.ask->id == ask.id) continue;
    const bool goes_first = is_ahead && !other.ask->required_node.empty() && other.ask->size().fits_in(free) &&
                            has_quota(*other.ask, draft);
    if (goes_first) {
      free -= other.ask->size();
    } else if (other.ask->owner != ask.owner && has_victim_of_its_own(ask, *other.ask, node, draft)) {
      // If the other does not fit yet, it keeps what the leaving room will not cover beside this ask.
      free -= other.ask->size().fits_in(free) ? other.ask->size()
                                              : (other.ask->size() - (room.leaving - ask.size()).positive()).positive();
    }
  }
  return !ask.size().fits_in(free);
}

bool will_get_its_room(const WaitingAsk& waiting, const ApplicationDraft& application, Draft& draft) {
  const Ask& ask = *waiting.ask;
  const NodeSlot node = waiting.reservation.node->slot;
  const NodeRoom& room = draft.nodes()[node].room;
  if (!room.open_to(ask) || !ask.size().fits_in(coming_room_for(ask, room))) return false;
  const NodeRule unmet = draft.filter_for(ask).first_unmet(node, {.leaving = true}).value_or(NodeRule::Affinity);
  if (unmet <= NodeRule::HostPort || unmet == NodeRule::DevicesHeld) return false;
  for (const QueueDraft* queue = &application.leaf(); queue->parent() != nullptr; queue = queue->parent()) {
    if (!queue->projected_excess_with(ask.charge(), ask.charge()).empty()) return false;
  }
  return application.within_limits(ask.charge(), ask.charge());
}

}  // namespace troupe
