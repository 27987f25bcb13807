#pragma once

#include <optional>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/explain/start/future_hold.hpp"
#include "actors/planner/explain/start/future_line.hpp"

namespace troupe {

// Plays the planner's steps forward over all waiting work, from one end of a limit to the next, until one application
// starts. It follows the order, reservations, the first gang and backfill, but foresees no preemption.
class Rehearsal {
 public:
  Rehearsal(FutureCluster& cluster, FutureLine& line, Waiter& target, bool reservations);

  // When the target starts. `never` if it does not, or the effort is spent first.
  Time run();
  // When the target gets its first allocation, if it does.
  Time first_allocation() const { return first_allocation_; }
  // The first gang at the end, or null.
  Waiter* first_gang() const { return hold_ ? &hold_->gang() : nullptr; }

 private:
  using Access = FutureHold::Access;
  using Outcome = FutureLine::Outcome;

  void plan();
  void find_first_gang();
  bool may_be_served(const Waiter& waiter);
  bool has_headroom(const Waiter& waiter, const Resources& size) const;
  Outcome serve_reserved(Waiter& waiter);
  Outcome serve(Waiter& waiter);
  bool serve_run(Waiter& waiter, Waiter::Run& run);
  bool place_gang(Waiter& waiter);
  std::optional<NodeSlot> best_node(const Ask& ask, bool only_spare);
  bool reserve(Waiter& waiter, const Ask& ask);
  void start(Waiter& waiter, const Ask& ask, NodeSlot node, Access access);

  FutureCluster& cluster_;
  FutureLine& line_;
  Waiter& target_;
  bool reservations_;
  std::size_t placeholders_left_;  // of a target whose placeholders are placed one by one
  std::size_t decisions_ = 0;
  bool has_started_ = false;
  Time first_allocation_ = never;
  Time retry_ = never;
  std::optional<FutureHold> hold_;
  // The kinds of ask that have found no node to reserve in this pass.
  absl::flat_hash_set<std::pair<Shape, const Traits*>> unable_to_reserve_;
};

}  // namespace troupe
