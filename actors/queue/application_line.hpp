#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/offers.hpp"

namespace troupe {

// A queue's applications, with those that wait kept in the order in which they are served.
class ApplicationLine {
 public:
  explicit ApplicationLine(std::size_t chunk_size) : chunk_size_(chunk_size) { clear_lists(); }

  // Sorts the applications again if the order has changed.
  void set_order(const QueuePolicy& policy, const Resources& guaranteed);
  // Returns the application's earlier offer, which is null for a new one.
  ApplicationOfferPtr update(ApplicationOfferPtr offer);
  void forget(ApplicationId id);
  void fill(QueueOffer& offer);
  // Of all the queue's applications, oldest first.
  std::vector<ApplicationId> ids() const;

 private:
  struct ByRank {
    ApplicationOrder order;
    bool operator()(const RankedApplication& left, const RankedApplication& right) const {
      return order(left.rank, right.rank);
    }
  };
  using List = SortedChunks<RankedApplication, DemandSummary, ByRank>;

  void clear_lists();
  RankedApplication ranked(const ApplicationOfferPtr& offer) const;
  bool belongs_in(Step step, const ApplicationOffer& offer) const;
  void list(const ApplicationOfferPtr& offer);
  void unlist(const ApplicationOfferPtr& offer);

  std::size_t chunk_size_;
  QueuePolicy policy_;
  Resources guaranteed_;
  absl::flat_hash_map<ApplicationId, ApplicationOfferPtr> offers_;
  PerStep<List> lists_;
  PriorityCounts priorities_;
};

}  // namespace troupe
