#include "actors/planner/preemption/firm_reservation.hpp"

#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {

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
