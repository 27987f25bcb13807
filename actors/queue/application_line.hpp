#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "messages/offers.hpp"
#include "messages/requests.hpp"

namespace troupe {

// A queue's applications, with those that wait kept in the order in which they are served.
class ApplicationLine {
 public:
  struct Entry {
    ApplicationSpecPtr spec;
    ApplicationOfferPtr offer;  // null until its first report
    double past = 0;            // as in ApplicationRank
  };

  explicit ApplicationLine(std::size_t chunk_size) : chunk_size_(chunk_size) { clear_lists(); }

  // Sorts the applications again if the order has changed.
  void set_order(const QueuePolicy& policy, const Resources& guaranteed);
  // The same, with new keys for the users' past use.
  void set_pasts(absl::FunctionRef<double(const std::string& user)> past_of);
  void add(ApplicationId id, ApplicationSpecPtr spec) { entries_[id].spec = std::move(spec); }
  const absl::flat_hash_map<ApplicationId, Entry>& entries() const { return entries_; }
  // Returns the application's earlier offer, which is null for a new one.
  ApplicationOfferPtr update(ApplicationOfferPtr offer, double past);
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
  RankedApplication ranked(const Entry& entry) const;
  bool belongs_in(Step step, const ApplicationOffer& offer) const;
  void list(const Entry& entry);
  void unlist(const Entry& entry);

  std::size_t chunk_size_;
  QueuePolicy policy_;
  Resources guaranteed_;
  absl::flat_hash_map<ApplicationId, Entry> entries_;
  PerStep<List> lists_;
  PriorityCounts priorities_;
};

}  // namespace troupe
