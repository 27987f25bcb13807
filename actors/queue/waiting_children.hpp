#pragma once

#include <cstddef>

#include <absl/container/btree_map.h>

#include "messages/offers.hpp"

namespace troupe {

// Whether the leaf's own maximum or count of applications stops each of its waiting asks, and no eviction can help.
// Only a change in the leaf itself can end that.
bool is_stopped_by_own_limits(const QueueOffer& leaf);

// A parent's child queues in which asks wait.
class WaitingChildren {
 public:
  explicit WaitingChildren(std::size_t chunk_size) : stopped_(chunk_size) {}

  // `before` is null for a new child.
  void exchange(const QueueOfferPtr& before, const QueueOfferPtr& after);
  void fill(QueueOffer& offer);

 private:
  struct ById {
    bool operator()(const QueueOfferPtr& left, const QueueOfferPtr& right) const { return left->id < right->id; }
  };

  absl::btree_map<QueueId, QueueOfferPtr> open_;
  SortedChunks<QueueOfferPtr, NoSummary, ById> stopped_;
  PriorityCounts priorities_;
};

}  // namespace troupe
