#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/retry.hpp"

namespace troupe {

// The queues that one step must look at, with each parent's in the order in which they are served. A queue in which the
// step found nothing to decide sleeps until it, or a leaf below it, makes a new offer or is woken.
class AwakeQueues {
 public:
  explicit AwakeQueues(Step step) : step_(step) {}

  // Call this before each walk.
  void catch_up(const Draft& draft);
  // Brings the order of the parent's children up to date. The draft must have decided nothing for them.
  void open(const QueueDraft& parent, Draft& draft);
  // The open parent's first child that is awake, of those that go after `last`.
  std::optional<QueueRank> next(QueueId parent, const std::optional<QueueRank>& last) const;
  // Only a leaf's retry counts, as a parent wakes with its leaves.
  void put_to_sleep(const QueueOffer& queue, const Retry& retry);
  Time next_retry() const { return retries_.empty() ? never : retries_.begin()->first; }

  void wake(QueueId leaf);
  // Those whose retry is on any change.
  void wake_light_sleepers();
  void wake_all();

 private:
  struct Children {
    absl::btree_set<QueueRank> ranked;
    absl::flat_hash_set<QueueId> unranked;
    std::uint64_t capacity_changes = 0;  // when they were ranked
  };

  // Lists the queue to be ranked anew, if it has asks.
  void relist(const QueueEntry& queue);
  void unrank(QueueId queue);
  bool end_sleep(QueueId leaf);

  Step step_;
  absl::flat_hash_map<QueueId, Children> parents_;                     // all children of any other parent are awake
  absl::flat_hash_map<QueueId, std::pair<QueueId, QueueRank>> ranks_;  // each with its parent
  absl::flat_hash_map<QueueId, Time> sleeping_leaves_;
  absl::btree_set<std::pair<Time, QueueId>> retries_;
  absl::flat_hash_set<QueueId> light_sleepers_;
  std::vector<QueueId> woken_;
  std::uint64_t position_ = 0;  // in the queue index's log
  Resources capacity_;          // of the cluster, on which shares depend
  std::uint64_t capacity_changes_ = 0;
};

}  // namespace troupe
