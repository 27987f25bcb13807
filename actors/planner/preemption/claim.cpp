#include "actors/planner/preemption/claim.hpp"

#include <algorithm>
#include <tuple>

#include "actors/planner/preemption/borrowing.hpp"

namespace troupe {

bool has_any_claim(const Draft& draft, const QueueDraft& leaf) {
  return draft.model().config->queue_preemption &&
         (leaf.policy().preempts_within_queue || guarantor_of(leaf) != nullptr);
}

Claim::Claim(Draft& draft, const QueueDraft& leaf, const Ask& ask)
    : draft_(draft),
      leaf_(leaf),
      ask_(ask),
      fence_(fence_of(leaf)),
      is_within_guarantee_(fits_guarantee(leaf, ask.size())) {
  if (const auto first = excess()) full_queue_ = first->queue;
}

PreemptionBar Claim::bar() const {
  using enum PreemptionBar;
  if (!draft_.model().config->queue_preemption) return SwitchedOff;
  if (!ask_.may_preempt) return NeverPreempts;
  if (!is_within_guarantee_ && !leaf_.policy().preempts_within_queue)
    return guarantor_of(leaf_) == nullptr ? NoGuarantee : BeyondGuarantee;
  return draft_.has_come(end_of_delay()) ? None : Delay;
}

Shield Claim::shield_of(const QueueDraft& holder, std::int32_t priority) const {
  using enum Shield;
  const bool is_own = &holder == &leaf_;
  if (is_own && !leaf_.policy().preempts_within_queue) return SameQueue;
  if (!is_own && (!is_within_guarantee_ || !holder.is_at_or_below(fence_))) return Fence;
  if (holder.policy().preemption_disabled) return Disabled;
  return (is_own ? priority < ask_.priority : outranks(leaf_, ask_.priority, holder, priority)) ? None : Priority;
}

Shield Claim::shield_of(const Victim& victim, const Resources& lack) const {
  using enum Shield;
  const QueueDraft& holder = draft_.queue(victim.ask().queue);
  if (const Shield lasting = shield_of(holder, victim.priority()); lasting != None) return lasting;
  if (&holder == &leaf_) {
    const bool is_in_a_gang = victim.gang != nullptr || !victim.ask().task_group.empty();
    if (is_in_a_gang && victim.ask().owner == ask_.owner) return SameQueue;
  } else if (!borrows(leaf_, holder, victim.size(), lack)) {
    return NotBorrowed;
  } else if (could_evict_back(holder, victim, lack)) {
    return CouldEvictBack;
  }
  const Time end = end_of_min_runtime(victim);
  if (end <= draft_.now()) return None;
  next_unshielded_ = std::min(next_unshielded_, end);
  return MinRuntime;
}

Time Claim::end_of_min_runtime(const Victim& victim) const {
  const Duration least = draft_.queue(victim.ask().queue).policy().min_runtime;
  return least == Duration() || (victim.ask().vacancy && !victim.whole) ? Time() : later(victim.started(), least);
}

// Whether the victim, coming back once the ask runs, could evict it. It can then lack only what the ask lacks now. A
// minimum running time would just slow such a loop down, so it does not count.
bool Claim::could_evict_back(const QueueDraft& holder, const Victim& victim, const Resources& lack) const {
  const Resources& returning = victim.whole ? victim.gang->smallest_size() : victim.size();
  if (!victim.ask().may_preempt || leaf_.policy().preemption_disabled ||
      !fits_guarantee(holder, returning, victim.size()) || !leaf_.is_at_or_below(fence_of(holder)) ||
      !outranks(holder, victim.priority(), leaf_, ask_.priority)) {
    return false;
  }
  Resources contested = lack;
  contested.lower_to(returning);
  return borrows(holder, leaf_, ask_.size(), contested, ask_.size());
}

VictimPolicy::Verdict Claim::judge(const Victim& victim, const Resources& lack) const {
  if (shield_of(victim, lack) != Shield::None) return Verdict::Forbidden;
  const QueueDraft& holder = draft_.queue(victim.ask().queue);
  const bool is_last_resort =
      &holder == &leaf_ ? is_within_guarantee_ : falls_below_guarantee(leaf_, holder, victim.size(), lack);
  return is_last_resort ? Verdict::LastResort : Verdict::Permitted;
}

// A victim below a full queue frees both room and quota, so it goes before one that frees only room. One node's
// candidates are usually in this order already.
void Claim::sort(std::span<Evictable*> candidates) const {
  const auto rank = [this](const Ask& ask) {
    const bool is_own = leaf_.policy().preempts_within_queue && ask.queue == leaf_.offer().id;
    const bool frees_no_quota = full_queue_ != nullptr && !draft_.queue(ask.queue).is_at_or_below(*full_queue_);
    return std::tuple(frees_no_quota, is_own ? ask.priority : no_priority);
  };
  const auto goes_first = [&](const Evictable* left, const Evictable* right) {
    const auto order = rank(*left->ask) <=> rank(*right->ask);
    return order == 0 ? is_better_victim(*left->ask, *right->ask) : order < 0;
  };
  if (!std::ranges::is_sorted(candidates, goes_first)) std::ranges::sort(candidates, goes_first);
}

std::int32_t Claim::rank_of(const Victim& victim) const {
  return victim.ask().queue == leaf_.offer().id ? victim.priority() : no_priority;
}

std::optional<Claim::Excess> Claim::excess() const {
  for (const QueueDraft* queue = &leaf_; queue->parent() != nullptr; queue = queue->parent()) {
    if (Resources lack = queue->projected_excess_with(ask_.size()); !lack.empty())
      return Excess{queue, std::move(lack)};
  }
  return std::nullopt;
}

bool Claim::goes_before(const Rival& rival) const {
  const QueueDraft& other = draft_.queue(rival.leaf);
  if (&other == &leaf_) return leaf_.policy().preempts_within_queue && rival.priority < ask_.priority;
  return is_within_guarantee_ && outranks(leaf_, ask_.priority, other, rival.priority) &&
         !fits_guarantee(other, rival.size);
}

}  // namespace troupe
