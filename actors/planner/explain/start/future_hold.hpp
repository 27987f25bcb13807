#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/explain/start/future_line.hpp"
#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/gangs/protection.hpp"

namespace troupe {

// Whether the waiter's gang would fit its quotas and the nodes once all that can end has ended.
bool could_ever_fit(Waiter& waiter, FutureCluster& cluster);

// What Protection will keep for one first gang. It is worked out only in the plans that may decide something.
class FutureHold {
 public:
  using Access = Protection::Access;

  // Asks that were created by `since` may go before the gang.
  FutureHold(Waiter& gang, FutureCluster& cluster, Time since);

  Waiter& gang() const { return gang_; }
  void begin_plan();
  // Works the hold out for this plan, if that is still to do. It must come before the plan changes the cluster.
  void refresh();
  // For a whole gang, `ask` is one member, `size` is the total, and `deadline` is the longest.
  Access access_for(const Waiter& waiter, const Ask& ask, const Resources& size, Duration deadline);
  bool lets_pass(const Waiter& waiter, const Ask& ask) const { return precedence_.goes_first(waiter.present, ask); }
  // What work with Spare access may use of the node.
  Resources spare_on(NodeSlot node) const;
  void charge(const Waiter& waiter, const Resources& size, NodeSlot node, Access access);

 private:
  bool hold_free_room();
  void hold_at_earliest_start();
  void hold_for_unknown_time();
  bool hold(const std::vector<NodeSpace>& spaces, Packer::Preference preference);
  bool fits_headroom() const;

  Waiter& gang_;
  FutureCluster& cluster_;
  HeldRoom no_room_;
  Protection precedence_;  // it holds nothing, and only says who goes first
  Time start_ = never;
  std::optional<std::uint64_t> timed_for_;  // the reservations with which `start_` was worked out
  bool is_fresh_ = false;                   // for this plan
  absl::flat_hash_map<NodeSlot, Resources> spare_;
  std::vector<Resources> headroom_;  // under each of the gang's quotas, at its start and before it takes its share
};

}  // namespace troupe
