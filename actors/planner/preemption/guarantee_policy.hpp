#pragma once

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/preemption/victim_policy.hpp"

namespace troupe {

// Whether the victim's priority is no higher than the ask's, as the common ancestor of their queues sees them.
bool outranks(const QueueDraft& leaf, std::int32_t priority, const QueueDraft& victim_leaf,
              std::int32_t victim_priority);

// Which allocations may be evicted so that one ask gets its queue's guarantee. It reads the draft on each call, so
// every victim counted there narrows what it permits.
class GuaranteePolicy : public VictimPolicy {
 public:
  GuaranteePolicy(Draft& draft, QueueDraft& leaf, const Ask& ask);

  // Whether any allocation of this leaf could be a victim.
  bool may_take_from(const QueueDraft& queue) const;
  Verdict judge(const Victim& victim) const override;
  void sort(std::span<Evictable*> candidates) const override;

  // For each type of the ask, how far it would take the tightest queue of its path above that queue's maximum.
  Resources missing_headroom() const;

 private:
  bool is_over_guarantee(const QueueDraft& queue) const;
  bool stays_at_guarantee(const QueueDraft& queue, const Resources& freed) const;
  bool is_borrowed_in_part(const QueueDraft& queue, const Victim& victim) const;

  Draft& draft_;
  QueueDraft& leaf_;
  const Ask& ask_;
  const QueueDraft* fence_;
};

}  // namespace troupe
