#include "actors/planner/walk/queue_order.hpp"

#include <utility>

namespace troupe {

void QueueOrder::add(const QueueEntry& queue) {
  if (queue.is_root()) return;
  Place& place = places_[queue.id];
  Children& siblings = parents_[queue.parent];
  if (place.rank) siblings.ranked.erase(*place.rank);
  place = {queue.parent};
  siblings.unranked.insert(queue.id);
}

void QueueOrder::add_with_ancestors(QueueId leaf, const QueueIndex& queues) {
  for (const QueueEntry* queue = queues.find(leaf); queue != nullptr && !contains(queue->id);
       queue = queues.parent_of(*queue))
    add(*queue);
}

void QueueOrder::remove(QueueId queue) {
  const auto known = places_.find(queue);
  if (known == places_.end()) return;
  const Place& place = known->second;
  const auto parent = parents_.find(place.parent);
  Children& siblings = parent->second;
  if (place.rank) siblings.ranked.erase(*place.rank);
  siblings.unranked.erase(queue);
  if (siblings.ranked.empty() && siblings.unranked.empty()) parents_.erase(parent);
  places_.erase(known);
}

void QueueOrder::open(const QueueDraft& parent, Draft& draft) {
  const auto known = parents_.find(parent.offer().id);
  if (known == parents_.end()) return;
  Children& children = known->second;
  // Past use fades, so its order holds for only one moment.
  if (std::exchange(children.epoch, epoch_) != epoch_ || parent.policy().half_life > Duration()) {
    for (const QueueRank& rank : children.ranked) children.unranked.insert(rank.id);
    children.ranked.clear();
  }
  for (const QueueId child : children.unranked)
    children.ranked.insert(places_.at(child).rank.emplace(draft.queue(child).rank()));
  children.unranked.clear();
}

std::optional<QueueRank> QueueOrder::next(QueueId parent, const std::optional<QueueRank>& last) const {
  const auto known = parents_.find(parent);
  if (known == parents_.end()) return std::nullopt;
  const absl::btree_set<QueueRank>& ranked = known->second.ranked;
  const auto found = last ? ranked.upper_bound(*last) : ranked.begin();
  return found == ranked.end() ? std::nullopt : std::optional(*found);
}

}  // namespace troupe
