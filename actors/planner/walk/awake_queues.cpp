#include "actors/planner/walk/awake_queues.hpp"

#include <limits>

namespace troupe {

void AwakeQueues::catch_up(const Draft& draft) {
  const QueueIndex& queues = draft.model().queues;
  const auto take_offer = [&](QueueId id) {
    end_sleep(id);
    unrank(id);
    if (const QueueEntry* queue = queues.find(id)) {
      relist(*queue);
    } else {
      parents_.erase(id);
    }
  };
  if (!queues.changes().read(position_, parents_.empty() ? 0 : std::numeric_limits<std::uint64_t>::max(), take_offer)) {
    *this = AwakeQueues(step_);
    position_ = queues.changes().end();
  }
  while (next_retry() <= draft.now()) wake(retries_.begin()->second);
  for (; !woken_.empty(); woken_.pop_back()) {
    for (const QueueEntry* queue = queues.find(woken_.back()); queue != nullptr && !ranks_.contains(queue->id);
         queue = queues.parent_of(*queue))
      relist(*queue);
  }
  if (capacity_ == draft.nodes().capacity()) return;
  capacity_ = draft.nodes().capacity();
  ++capacity_changes_;
}

void AwakeQueues::relist(const QueueEntry& queue) {
  const auto parent = parents_.find(queue.parent);
  if (parent == parents_.end()) return;
  if (queue.offer->has_asks[step_]) {
    parent->second.unranked.insert(queue.id);
  } else {
    parent->second.unranked.erase(queue.id);
  }
}

void AwakeQueues::unrank(QueueId queue) {
  if (const auto known = ranks_.extract(queue)) {
    const auto& [parent, rank] = known.mapped();
    if (const auto children = parents_.find(parent); children != parents_.end()) children->second.ranked.erase(rank);
  }
}

void AwakeQueues::open(const QueueDraft& parent, Draft& draft) {
  const QueueId id = parent.offer().id;
  const absl::btree_set<QueueId>& with_asks = draft.model().queues.at(id).children_with_asks[step_];
  const auto [known, is_new] = parents_.try_emplace(id);
  Children& children = known->second;
  if (is_new) children.unranked.insert(with_asks.begin(), with_asks.end());
  // Past use fades, so its order holds for only one moment.
  if (std::exchange(children.capacity_changes, capacity_changes_) != capacity_changes_ ||
      parent.policy().half_life > Duration()) {
    for (const QueueRank& rank : children.ranked) children.unranked.insert(rank.id);
    children.ranked.clear();
  }
  for (const QueueId child : children.unranked) {
    if (!with_asks.contains(child)) continue;
    const QueueRank rank = draft.queue(child).rank();
    children.ranked.insert(rank);
    ranks_[child] = {id, rank};
  }
  children.unranked.clear();
}

std::optional<QueueRank> AwakeQueues::next(QueueId parent, const std::optional<QueueRank>& last) const {
  const absl::btree_set<QueueRank>& ranked = parents_.at(parent).ranked;
  const auto found = last ? ranked.upper_bound(*last) : ranked.begin();
  return found == ranked.end() ? std::nullopt : std::optional(*found);
}

void AwakeQueues::put_to_sleep(const QueueOffer& queue, const Retry& retry) {
  unrank(queue.id);
  if (!queue.settings->leaf) return;
  end_sleep(queue.id);
  sleeping_leaves_[queue.id] = retry.at;
  if (retry.at != never) retries_.emplace(retry.at, queue.id);
  if (retry.on_any_change) light_sleepers_.insert(queue.id);
}

// Returns whether it was asleep.
bool AwakeQueues::end_sleep(QueueId leaf) {
  const auto known = sleeping_leaves_.extract(leaf);
  if (!known) return false;
  retries_.erase({known.mapped(), leaf});
  light_sleepers_.erase(leaf);
  return true;
}

void AwakeQueues::wake(QueueId leaf) {
  if (end_sleep(leaf)) woken_.push_back(leaf);
}

void AwakeQueues::wake_light_sleepers() {
  if (light_sleepers_.empty()) return;
  for (const QueueId leaf : std::exchange(light_sleepers_, {})) wake(leaf);
}

void AwakeQueues::wake_all() {
  for (const auto& [leaf, retry] : sleeping_leaves_) woken_.push_back(leaf);
  sleeping_leaves_.clear();
  retries_.clear();
  light_sleepers_.clear();
}

}  // namespace troupe
