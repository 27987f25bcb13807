#pragma once

#include "actors/partition/planning/draft.hpp"

namespace troupe {

// Whether the victim's priority is no higher, once both are carried up to their common ancestor.
bool outranks(const QueueDraft& leaf, std::int32_t priority, const QueueDraft& victim_leaf,
              std::int32_t victim_priority);

// Who may be evicted to win back one ask's guarantee. It reads the draft anew each time, so evictions that are
// counted there meanwhile narrow what it permits.
class VictimLaws {
 public:
  VictimLaws(Draft& draft, QueueDraft& leaf, const Ask& ask);

  // The laws that hold for a whole queue.
  bool permits(const QueueDraft& queue) const;
  bool permits(const Ask& victim) const;

  // For each type of the ask, how far it would take the tightest queue of its path above that queue's maximum.
  Resources missing_headroom() const;

 private:
  bool is_over_guarantee(const QueueDraft& queue) const;
  bool stays_at_guarantee(const QueueDraft& queue, const Ask& victim) const;

  Draft& draft_;
  QueueDraft& leaf_;
  const Ask& ask_;
  const QueueDraft* fence_;
};

}  // namespace troupe
