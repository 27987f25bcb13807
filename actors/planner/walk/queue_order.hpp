#pragma once

#include <cstdint>
#include <optional>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Some queues, with each parent's in the order in which they are served. A queue is ranked only when its parent is
// opened, and keeps that rank until it is added again.
class QueueOrder {
 public:
  bool empty() const { return places_.empty(); }
  bool contains(QueueId queue) const { return places_.contains(queue); }
  bool has_children_of(QueueId parent) const { return parents_.contains(parent); }
  // Adds the queue, or has it ranked anew.
  void add(const QueueEntry& queue);
  void add_with_ancestors(QueueId leaf, const QueueIndex& queues);
  void remove(QueueId queue);
  // Shares may depend on the cluster's capacity.
  void rank_all_anew() { ++epoch_; }

  // Brings the order of the parent's children up to date. The draft must have decided nothing for them.
  void open(const QueueDraft& parent, Draft& draft);
  // The open parent's first child, of those that go after `last`.
  std::optional<QueueRank> next(QueueId parent, const std::optional<QueueRank>& last) const;

 private:
  struct Children {
    absl::btree_set<QueueRank> ranked;
    absl::flat_hash_set<QueueId> unranked;
    std::uint64_t epoch = 0;  // in which they were ranked
  };
  struct Place {
    QueueId parent{};
    std::optional<QueueRank> rank;
  };

  absl::flat_hash_map<QueueId, Children> parents_;  // those with children here
  absl::flat_hash_map<QueueId, Place> places_;
  std::uint64_t epoch_ = 0;
};

}  // namespace troupe
