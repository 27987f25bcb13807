#pragma once

#include <set>
#include <utility>

#include "actors/partition/outgoing_work.hpp"

namespace troupe {

// The partition's part in fair shares. The queues own their past use; this keeps it for those that do not exist just
// now, and wakes a leaf whose order of users has aged.
class PastUseDesk {
 public:
  PastUseDesk(const ClusterModel& model, OutgoingWork& outgoing) : model_(model), outgoing_(outgoing) {}

  void restore(const PastUseTable& table);
  void note_added(const QueueEntry& queue);
  void note_removed(const QueueEntry& queue, Time now);
  // `before` is null for a queue's first offer, and for its last.
  void note_offer(const QueueOffer* before, const QueueOffer& after);
  void wake_aged_leaves(Time now);
  PastUseTable table() const;

 private:
  const ClusterModel& model_;
  OutgoingWork& outgoing_;
  PastUseTable dormant_;
  std::size_t dormant_after_drop_ = 0;
  std::set<std::pair<Time, QueueId>> rankings_;
};

}  // namespace troupe
