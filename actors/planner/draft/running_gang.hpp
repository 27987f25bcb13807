#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/allocation_lists.hpp"
#include "actors/planner/model/disruption_budgets.hpp"
#include "messages/offers.hpp"

namespace troupe {

// Whether the allocation is a member, a placeholder or a vacancy of an indivisible gang that has started.
bool is_part_of_running_gang(const Ask& ask, const ApplicationOffer& owner);

// An indivisible gang that has started, less the parts that this plan has evicted. It keeps the totals of the rest, so
// that trying its eviction on each of its nodes does not visit all its parts each time.
class RunningGang {
 public:
  // `parts` are all its allocations that could be evicted, in the order of their nodes.
  RunningGang(const ApplicationOffer& offer, std::vector<Evictable*> parts);

  const ApplicationOffer& offer() const { return *offer_; }
  std::span<Evictable* const> parts() const { return parts_; }
  std::span<Evictable* const> parts_on(NodeSlot node) const;

  // Whether the others would still make up the minimum. A vacancy can always be spared.
  bool can_spare(const Ask& part) const;
  bool is_below_minimum() const { return !minimum().lack_with(present_).empty(); }
  // Whether it has a member that is never a victim, as that requires its node.
  bool is_pinned() const { return pinned_; }
  std::int32_t highest_priority() const { return highest_priority_; }
  Time latest_start() const { return latest_start_; }
  // The least that it would ask for, if it were evicted and came back.
  const Resources& smallest_size() const { return smallest_size_; }

  // These are of the parts that are not evicted one by one. The size is what quotas count.
  const Resources& size() const { return size_; }
  // With the members that are taking a placeholder's place, which their application sends back to waiting.
  std::size_t pods() const { return static_cast<std::size_t>(pods_); }
  bool any_opted_out() const { return opted_out_ > 0; }
  const DisruptionBudgets::Evictions& evictions() const { return evictions_; }

  // Counts one part as evicted (`sign` 1), or as staying after all (-1).
  void count_eviction(const Ask& part, int sign);
  // Whether all that is left of it counts as evicted, in a trial.
  bool is_gone() const { return gone_; }
  void set_gone(bool gone) { gone_ = gone; }

 private:
  const GangMinimum& minimum() const { return offer_->gang.life->rules->minimum; }
  void add_to_totals(const Ask& part, int sign);

  const ApplicationOffer* offer_;
  std::vector<Evictable*> parts_;
  Headcount present_;
  Resources size_;
  Resources smallest_size_;
  DisruptionBudgets::Evictions evictions_;
  std::int64_t pods_ = 0;
  std::int64_t opted_out_ = 0;
  std::int32_t highest_priority_ = no_priority;
  Time latest_start_;
  bool pinned_ = false;
  bool gone_ = false;
};

}  // namespace troupe
