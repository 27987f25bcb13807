#include "actors/planner/walk/awake_queues.hpp"

#include <algorithm>

namespace troupe {
namespace {

// Each is repeated after every change.
constexpr std::size_t max_rechecks = 64;

}  // namespace

void AwakeQueues::catch_up(const Draft& draft) {
  const QueueIndex& queues = draft.model().queues;
  while (next_retry() <= draft.now()) wake(retries_.begin()->second);
  for (; !new_awake_.empty(); new_awake_.pop_back()) awake_.add_with_ancestors(new_awake_.back(), queues);
  for (const QueueId leaf : new_standby_) standby_.add_with_ancestors(leaf, queues);
  new_standby_.clear();
  // With nothing to keep, it is quicker to start anew than to follow a long log.
  constexpr std::uint64_t always_followed = 16;
  const std::uint64_t most = sleeping_leaves_.empty() && awake_.empty() ? always_followed : UINT64_MAX;
  if (!queues.changes().read(position_, most, [&](QueueId id) { take_offer(id, queues); })) {
    *this = AwakeQueues(step_);
    position_ = queues.changes().end();
    wake_below(queues.root(), queues);
  }
  if (standby_.empty()) {
    rechecks_.clear();
    failed_rechecks_ = 0;
  }
  if (capacity_ == draft.nodes().capacity()) return;
  capacity_ = draft.nodes().capacity();
  awake_.rank_all_anew();
  standby_.rank_all_anew();
}

void AwakeQueues::take_offer(QueueId id, const QueueIndex& queues) {
  end_sleep(id);
  const QueueEntry* queue = queues.find(id);
  const bool has_asks = queue != nullptr && queue->offer->has_asks[step_];
  if (has_asks) {
    awake_.add(*queue);
  } else {
    awake_.remove(id);
  }
  if (has_asks && standby_.has_children_of(id)) {
    standby_.add(*queue);
  } else {
    standby_.remove(id);
  }
}

void AwakeQueues::wake_below(const QueueEntry& parent, const QueueIndex& queues) {
  for (const QueueId id : parent.children_with_asks[step_]) {
    const QueueEntry& child = queues.at(id);
    awake_.add(child);
    wake_below(child, queues);
  }
}

// Room and quota only shrink within a plan, so a recheck that has failed is not repeated until the next change.
bool AwakeQueues::is_standby_called(Draft& draft) {
  while (failed_rechecks_ < rechecks_.size() && !rechecks_[failed_rechecks_].passes(draft)) ++failed_rechecks_;
  return failed_rechecks_ < rechecks_.size();
}

void AwakeQueues::open(const QueueDraft& parent, Draft& draft) {
  awake_.open(parent, draft);
  if (is_standby_called(draft)) standby_.open(parent, draft);
}

std::optional<QueueRank> AwakeQueues::next(QueueId parent, const std::optional<QueueRank>& last, Draft& draft) {
  const std::optional<QueueRank> awake = awake_.next(parent, last);
  const std::optional<QueueRank> standby = is_standby_called(draft) ? standby_.next(parent, last) : std::nullopt;
  return standby && (!awake || *standby < *awake) ? standby : awake;
}

void AwakeQueues::put_to_sleep(const QueueOffer& queue, const Retry& retry) {
  awake_.remove(queue.id);
  if (!standby_.has_children_of(queue.id)) standby_.remove(queue.id);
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
  if (end_sleep(leaf)) new_awake_.push_back(leaf);
}

void AwakeQueues::put_on_standby(QueueId leaf, const Recheck& recheck) {
  if (!sleeping_leaves_.contains(leaf)) return;
  const bool is_known =
      std::any_of(rechecks_.rbegin(), rechecks_.rend(), [&](const Recheck& each) { return each.key == recheck.key; });
  if (!is_known && rechecks_.size() == max_rechecks) {
    wake(leaf);
    return;
  }
  if (!is_known) rechecks_.push_back(recheck);
  new_standby_.insert(leaf);
}

void AwakeQueues::note_any_change() {
  failed_rechecks_ = 0;
  if (light_sleepers_.empty()) return;
  for (const QueueId leaf : std::exchange(light_sleepers_, {})) wake(leaf);
}

void AwakeQueues::wake_all() {
  for (const auto& [leaf, retry] : sleeping_leaves_) new_awake_.push_back(leaf);
  sleeping_leaves_.clear();
  retries_.clear();
  light_sleepers_.clear();
  standby_ = {};
  new_standby_.clear();
}

}  // namespace troupe
