#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "messages/offers.hpp"

namespace troupe {

// Whether the leaf's own maximum or count of applications stops each of its waiting asks, and no eviction can help.
// Only a change in the leaf itself can end that.
bool is_stopped_by_own_limits(const QueueOffer& leaf);

// A parent's child queues in which asks wait.
class WaitingChildren {
 public:
  explicit WaitingChildren(std::size_t chunk_size) : listed_(std::min(chunk_size, max_chunk_size)) {}

  // `before` is null for a new child.
  void exchange(const QueueOfferPtr& before, const QueueOfferPtr& after);
  void fill(QueueOffer& offer);

 private:
  // Each offer copies one chunk and the list of all chunks.
  static constexpr std::size_t max_chunk_size = 32;

  struct ById {
    bool operator()(const QueueOfferPtr& left, const QueueOfferPtr& right) const { return left->id < right->id; }
  };

  void count(const QueueOfferPtr& child, int sign);

  SortedChunks<QueueOfferPtr, NoSummary, ById> listed_;
  PerStep<std::int64_t> with_asks_;
  PriorityCounts priorities_;
};

}  // namespace troupe
