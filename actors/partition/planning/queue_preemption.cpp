#include "actors/partition/planning/queue_preemption.hpp"

#include "actors/partition/planning/reservation_picker.hpp"

namespace troupe {
namespace {

bool fits_remaining_guarantee(const QueueDraft& queue, const Resources& size) {
  return std::all_of(queue.guaranteed().begin(), queue.guaranteed().end(), [&](const Resources::Entry& promised) {
    const Amount asked = size[promised.type()];
    return asked == 0 || asked <= promised.amount() - queue.settled_usage(promised.type());
  });
}

bool is_guaranteed(const QueueDraft& leaf, const Resources& size) {
  if (!leaf.guaranteed().empty()) return fits_remaining_guarantee(leaf, size);
  bool any_guarantee = false;
  for (const QueueDraft* queue = leaf.parent(); queue != nullptr; queue = queue->parent()) {
    if (!fits_remaining_guarantee(*queue, size)) return false;
    any_guarantee |= !queue->guaranteed().empty();
  }
  return any_guarantee;
}

}  // namespace

bool QueuePreemption::is_entitled(QueueDraft& leaf, const Resources& size, Time created) {
  return draft_.directory().config->queue_preemption && size.fits_in(draft_.nodes().largest_capacity()) &&
         is_guaranteed(leaf, size) && draft_.has_come(later(created, leaf.policy().preemption_delay));
}

bool QueuePreemption::attempt(ApplicationDraft& application, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  const NodeRef& own = waiting.reservation.node;
  if (!ask.may_preempt || !ask.required_node.empty() || waiting.caused_preemption ||
      !is_entitled(application.leaf(), ask.size(), ask.created)) {
    return false;
  }
  const FailedPreemptions::Key key{ask.queue, ask.shape, ask.priority, own};
  if (const auto until = failures_.paused_until(key, draft_.now())) {
    draft_.retry_at(*until);
    return false;
  }
  const VictimLaws laws(draft_, application.leaf(), ask);
  const auto known = searches_.find(std::tuple(ask.queue, ask.shape, ask.priority));
  const bool is_new = known == searches_.end();
  Search* search = is_new ? start_search(laws, waiting, key) : &known->second;
  if (search == nullptr) return false;
  if (!draft_.occupancy().all_fresh()) {
    draft_.stop_for_occupants();
    return false;
  }
  if (const auto eviction = search->victims.find(laws, ask, own ? std::optional(own->slot) : std::nullopt)) {
    search->has_succeeded = true;
    failures_.forget(key);
    carry_out(application, waiting, *eviction);
    return true;
  }
  // After a success the next plan looks again anyway, and should not pause: the nodes may only have run out.
  if (!search->has_succeeded) draft_.retry_at(failures_.add(key, draft_.now(), next_to_yield_));
  if (is_new) ++failed_searches_;
  return false;
}

// Null if it would be in vain, or cannot be done in this plan.
QueuePreemption::Search* QueuePreemption::start_search(const VictimLaws& laws, const WaitingAsk& waiting,
                                                       const FailedPreemptions::Key& key) {
  const Ask& ask = *waiting.ask;
  if (failed_searches_ >= max_failed_searches) {
    draft_.retry_at(draft_.now() + pause_after_failures);
    return nullptr;
  }
  NodeIndex& index = draft_.nodes();
  std::vector<NodeSlot> nodes = nodes_to_take_over(ask);
  if (nodes.empty() && !waiting.reservation.node && !index.any_large_enough(ask.shape)) return nullptr;
  if (nodes.empty() && !any_queue_gives(laws, ask)) {
    draft_.retry_at(failures_.add(key, draft_.now(), next_to_yield_));
    return nullptr;
  }
  if (!draft_.occupancy().all_fresh()) {
    draft_.stop_for_occupants();
    return nullptr;
  }
  if (searches_.size() >= max_searches) {
    draft_.stop();
    return nullptr;
  }
  for (NodeSlot slot = 0; slot < index.slots().size(); ++slot) {
    if (index.is_open(slot)) nodes.push_back(slot);
  }
  return &searches_.emplace(std::tuple(ask.queue, ask.shape, ask.priority), Search{{draft_, laws, ask, nodes}})
              .first->second;
}

// Nodes held for an hour-old ask of lower priority that has neither preempted nor requires the node.
std::vector<NodeSlot> QueuePreemption::nodes_to_take_over(const Ask& ask) {
  const NodeIndex& index = draft_.nodes();
  if (!reserved_nodes_) {
    reserved_nodes_.emplace();
    for (const auto& [node, room] : index.slots()) {
      if (room.reservations.empty()) continue;
      const Hold& hold = room.reservations.front();
      if (hold.caused_preemption || !hold.ask->required_node.empty()) continue;
      const Time yields = later(hold.ask->created, reservation_patience);
      if (yields <= draft_.now()) {
        reserved_nodes_->push_back(node->slot);
      } else {
        next_to_yield_ = std::min(next_to_yield_, yields);
      }
    }
  }
  draft_.retry_at(next_to_yield_);
  std::vector<NodeSlot> nodes;
  for (const NodeSlot slot : *reserved_nodes_) {
    const Hold& hold = index[slot].room.reservations.front();
    if (!hold.caused_preemption && hold.ask->priority < ask.priority) nodes.push_back(slot);
  }
  return nodes;
}

bool QueuePreemption::any_queue_gives(const VictimLaws& laws, const Ask& ask) {
  const auto queues = draft_.directory().queues.all();
  return std::any_of(queues.begin(), queues.end(), [&](const QueueEntry* queue) {
    return queue->applications > 0 && laws.permits(draft_.queue(queue->id)) &&
           draft_.queue(queue->id).staying().overlaps(ask.size());
  });
}

void QueuePreemption::carry_out(ApplicationDraft& application, const WaitingAsk& waiting, const Eviction& eviction) {
  // With no victims, the ask only waits for room that is on its way, and it may be doing that already.
  const NodeRef& own = waiting.reservation.node;
  if (eviction.victims.empty() && own && own->slot == eviction.node) return;
  draft_.open_to(*waiting.ask, eviction.node);
  draft_.reserve(application, waiting, eviction.node, eviction.victims, "a queue wins back its guarantee");
}

}  // namespace troupe
