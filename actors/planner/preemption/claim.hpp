#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/preemption/flavor_choices.hpp"
#include "actors/planner/preemption/victim_policy.hpp"
#include "messages/preemption.hpp"

namespace troupe {

// Waiting work for which free room is being kept: an ask with a reservation, or the first gang.
struct Rival {
  QueueId leaf{};
  std::int32_t priority = 0;
  Resources size;
};

// Whether any ask of the leaf could ever preempt. It is cheaper than a Claim.
bool has_any_claim(const Draft& draft, const QueueDraft& leaf);

// Whether the ask, which awaits victims already, may have this allocation as one. Usage and time are not checked.
bool may_count_on(const Ask& ask, const Ask& victim, Draft& draft);

// What one ask, or a gang as one ask, may evict in queue preemption: borrowers if it is within its guarantee, and lower
// priorities in its own leaf if that leaf allows it. It reads the draft on each call, so every victim counted there
// narrows what it permits.
class Claim : public VictimPolicy {
 public:
  // A queue whose maximum is in the way, and by how much.
  struct Excess {
    const QueueDraft* queue = nullptr;
    Resources lack;
  };

  Claim(Draft& draft, const QueueDraft& leaf, const Ask& ask, FlavorChoice flavors);

  const Ask& ask() const { return ask_; }
  // What quotas would count the ask as, and what keeps it to the nodes on which that is so.
  const Resources& charge() const { return *flavors_.charge; }
  const FlavorQuota& flavors() const { return flavors_.quota; }
  const QueueDraft& leaf() const { return leaf_; }
  // Why it may not preempt at all.
  PreemptionBar bar() const;
  Time end_of_delay() const { return later(ask_.created, leaf_.policy().preemption_delay); }
  bool is_within_guarantee() const { return is_within_guarantee_; }

  // What protects the victim, if it is wanted for the types of `lack`.
  Shield shield_of(const Victim& victim, const Resources& lack, const VictimSet& earlier = {}) const;
  // The part of that which depends on neither usage nor time.
  Shield shield_of(const QueueDraft& holder, std::int32_t priority) const;
  Time end_of_min_runtime(const Victim& victim) const;
  // The first such end among the victims that it has shielded so far.
  Time next_unshielded() const { return next_unshielded_; }

  Verdict judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const override;
  void sort(std::span<Evictable*> candidates) const override;
  std::int32_t rank_of(const Victim& victim) const override;

  // The lowest queue that the ask would take above its maximum. The root has only the nodes' room, and is left out.
  std::optional<Excess> excess() const;
  // Whether it may have the room that is kept for the rival, even if it could evict nobody.
  bool goes_before(const Rival& rival) const;

 private:
  bool is_borrowed(const QueueDraft& holder, const Victim& victim, const Resources& lack,
                   const VictimSet& earlier) const;
  bool would_start_a_loop(const QueueDraft& holder, const Victim& victim, const Resources& lack,
                          const VictimSet& earlier) const;
  bool could_evict_back(const Victim& gone, const Resources& lack, const Victim& latest) const;

  Draft& draft_;
  const QueueDraft& leaf_;
  const Ask& ask_;
  FlavorChoice flavors_;
  bool is_within_guarantee_;
  bool is_looping_;
  Time spares_work_since_;
  const QueueDraft* full_queue_ = nullptr;  // that of the first `excess`
  Resources quota_lack_;                    // under its maximum, before any victim
  mutable Time next_unshielded_ = never;
};

}  // namespace troupe
