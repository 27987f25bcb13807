#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/walk/queue_order.hpp"
#include "actors/planner/walk/retry.hpp"
#include "actors/planner/walk/triggers.hpp"

namespace troupe {

// The queues that one step must look at. A leaf in which the step found nothing to decide sleeps until it makes a new
// offer or is woken, and a parent sleeps while all its leaves do.
//
// When many leaves wait for the same room, the first of them takes it. So they are only put on standby, and a walk
// sees them only while some of that room is left.
class AwakeQueues {
 public:
  explicit AwakeQueues(Step step) : step_(step) {}

  // Call this before each walk.
  void catch_up(const Draft& draft);
  // As in QueueOrder.
  void open(const QueueDraft& parent, Draft& draft);
  std::optional<QueueRank> next(QueueId parent, const std::optional<QueueRank>& last, Draft& draft);
  // The walk has found nothing more to decide in it. Only a leaf's retry counts.
  void put_to_sleep(const QueueOffer& queue, const Retry& retry);
  Time next_retry() const { return retries_.empty() ? never : retries_.begin()->first; }

  void wake(QueueId leaf);
  void put_on_standby(QueueId leaf, const Recheck& recheck);
  // Wakes the leaves whose retry is on any change.
  void note_any_change();
  void wake_all();

 private:
  void take_offer(QueueId id, const QueueIndex& queues);
  void wake_below(const QueueEntry& parent, const QueueIndex& queues);
  bool end_sleep(QueueId leaf);
  bool is_standby_called(Draft& draft);

  Step step_;
  QueueOrder awake_;
  QueueOrder standby_;
  std::vector<Recheck> rechecks_;    // all that leaves are on standby for
  std::size_t failed_rechecks_ = 0;  // so many at its start have failed since the last change
  absl::flat_hash_map<QueueId, Time> sleeping_leaves_;
  absl::btree_set<std::pair<Time, QueueId>> retries_;
  absl::flat_hash_set<QueueId> light_sleepers_;  // whose retry is on any change
  // The leaves that `catch_up` is to add.
  std::vector<QueueId> new_awake_;
  absl::flat_hash_set<QueueId> new_standby_;
  std::uint64_t position_ = 0;  // in the queue index's log
  Resources capacity_;
};

}  // namespace troupe
