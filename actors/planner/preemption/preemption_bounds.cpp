#include "actors/planner/preemption/preemption_bounds.hpp"

#include "actors/planner/walk/reservation_picker.hpp"

namespace troupe {
namespace {

bool may_be_borrowing(const QueueDraft& leaf) {
  if (leaf.policy().preemption_disabled || leaf.staying().empty()) return false;
  for (const QueueDraft* queue = &leaf; queue != nullptr; queue = queue->parent()) {
    for (const auto& promised : queue->guaranteed()) {
      if (queue->projected_usage(promised.type()) > promised.amount()) return true;
    }
  }
  return leaf.guaranteed().empty();
}

}  // namespace

bool PreemptionBounds::any_for(const QueueDraft& leaf) {
  return !yielding_nodes().empty() ||
         std::any_of(borrowers().begin(), borrowers().end(), [&](const QueueDraft* queue) { return queue != &leaf; });
}

bool PreemptionBounds::any_outranked_by(const QueueDraft& leaf) {
  if (!lowest_priorities_) {
    lowest_priorities_.emplace();
    for (const Evictable* candidate : draft_.evictable_anywhere([](const Ask&) { return true; })) {
      const Ask& ask = *candidate->ask;
      std::int32_t& lowest = lowest_priorities_->try_emplace(ask.queue, ask.priority).first->second;
      lowest = std::min(lowest, ask.priority);
    }
  }
  const auto is_outranked = [&](const QueueDraft* queue) {
    const auto lowest = lowest_priorities_->find(queue->offer().id);
    return queue != &leaf && lowest != lowest_priorities_->end() &&
           outranks(leaf, leaf.offer().priorities.highest(), *queue, lowest->second);
  };
  return !yielding_nodes().empty() || std::any_of(borrowers().begin(), borrowers().end(), is_outranked);
}

Time PreemptionBounds::next_to_yield() {
  yielding_nodes();
  return next_to_yield_;
}

const std::vector<NodeSlot>& PreemptionBounds::yielding_nodes() {
  if (yielding_nodes_) return *yielding_nodes_;
  yielding_nodes_.emplace();
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (room.reservations.empty()) continue;
    const Reservation& reservation = room.reservations.front();
    if (reservation.awaits_victims || !reservation.ask->required_node.empty()) continue;
    const Time yields = later(reservation.ask->created, reservation_timeout);
    if (yields <= draft_.now()) {
      yielding_nodes_->push_back(node->slot);
    } else {
      next_to_yield_ = std::min(next_to_yield_, yields);
    }
  }
  return *yielding_nodes_;
}

std::vector<NodeSlot> PreemptionBounds::nodes_to_take_over(const Ask& ask) {
  std::vector<NodeSlot> nodes;
  for (const NodeSlot slot : yielding_nodes()) {
    const Reservation& reservation = draft_.nodes()[slot].room.reservations.front();
    if (!reservation.awaits_victims && reservation.ask->priority < ask.priority) nodes.push_back(slot);
  }
  return nodes;
}

const std::vector<const QueueDraft*>& PreemptionBounds::borrowers() {
  if (borrowers_) return *borrowers_;
  borrowers_.emplace();
  for (const QueueEntry* entry : draft_.model().queues.all()) {
    if (entry->applications > 0 && may_be_borrowing(draft_.queue(entry->id)))
      borrowers_->push_back(&draft_.queue(entry->id));
  }
  return *borrowers_;
}

bool PreemptionBounds::any_queue_gives(const GuaranteePolicy& policy, const Ask& ask) {
  return std::any_of(borrowers().begin(), borrowers().end(), [&](const QueueDraft* queue) {
    return policy.may_take_from(*queue) && queue->staying().overlaps(ask.size());
  });
}

}  // namespace troupe
