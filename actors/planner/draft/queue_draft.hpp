#pragma once

#include <optional>

#include "actors/planner/model/node_index.hpp"
#include "messages/offers.hpp"

namespace troupe {

// A queue's place among its siblings. The lowest is served first.
struct QueueRank {
  std::int64_t leading_priority = 0;  // negated, like the other two; zero unless the parent puts priority first
  std::pair<bool, double> past;       // whether it is owed nothing, and its past use over its fair part
  double share = 0;
  std::int64_t priority = 0;
  Amount pending = 0;  // the sum, as comparing type by type gives no total order
  std::size_t position = 0;
  QueueId id{};

  auto operator<=>(const QueueRank&) const = default;
};

// A queue as it will be once the decisions of this plan so far are committed.
class QueueDraft {
 public:
  // The root's maximum is the nodes' capacity.
  QueueDraft(const QueueOffer& offer, QueueDraft* parent, const NodeIndex& nodes, const FlavorIndex& flavors, Time now);

  const QueueOffer& offer() const { return *offer_; }
  const QueuePolicy& policy() const { return offer_->settings->policy; }
  const Resources& max() const { return *max_; }
  const Resources& guaranteed() const { return offer_->quota.guaranteed; }
  // What is left under its own maximum, whatever is held for asks that await victims.
  const Resources& headroom() const { return headroom_; }
  const FlavorIndex& flavors() const { return *flavors_; }
  QueueDraft* parent() const { return parent_; }
  bool is_at_or_below(const QueueDraft& ancestor) const;

  // These look at the ancestors too. Quota that is held for asks that await victims counts as used, except for `held`.
  bool has_headroom(const Resources& size, const Resources& held = {}) const;
  // The same without the root, whose headroom is only the nodes' room.
  bool has_quota(const Resources& size) const;
  // The least that it or an ancestor below the root has left of each type that it limits.
  Resources quota_left() const;
  bool has_application_slot() const;
  // The same two for this queue alone.
  bool has_own_headroom(const Resources& size, const Resources& held) const;
  bool has_own_application_slot() const {
    return offer_->quota.max_applications == 0 || running_ < offer_->quota.max_applications;
  }

  // The usage once the evictions under way are done and the asks that await them run. Preemption judges by this.
  Amount projected_usage(ResourceType type) const {
    return resources_.allocated[type] - resources_.leaving[type] + resources_.awaiting[type];
  }
  // For each type of `size`, how far it would take the projected usage above the queue's own maximum.
  Resources projected_excess_with(const Resources& size, const Resources& held = {}) const;
  // What is allocated or, where that is more, projected.
  Resources committed() const;
  // What is allocated and not leaving.
  Resources staying() const { return resources_.allocated - resources_.leaving; }

  // Not for the root.
  QueueRank rank() const;
  bool goes_before(const QueueDraft& sibling) const { return rank() < sibling.rank(); }

  // These change the ancestors too.
  void allocate(const Resources& size);
  void stop_waiting(const Ask& ask);
  void take_application_slot();
  void count_eviction(const Resources& size, int sign);
  void count_awaiting(const Resources& size, int sign);

  void lift_limits() { headroom_ = {}; }
  void forget_awaiting() { resources_.awaiting.clear(); }

 private:
  double share() const;
  std::optional<Amount> share_base(ResourceType type) const;

  const QueueOffer* offer_;
  QueueDraft* parent_;
  const FlavorIndex* flavors_;
  const Resources* max_;
  ResourceTotals resources_;  // its `pending` is not kept up; only the sum in `pending_` is
  Amount pending_;
  Resources headroom_;
  std::uint64_t running_;
  std::optional<PriorityCounts> priorities_;  // copied at the first change
  std::int32_t priority_;
  mutable std::optional<double> share_;
  double past_ratio_ = 0;  // its past use over its fair part
};

}  // namespace troupe
