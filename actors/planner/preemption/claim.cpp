#include "actors/planner/preemption/claim.hpp"

#include <algorithm>
#include <tuple>

#include "actors/planner/preemption/borrowing.hpp"
#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {
namespace {

Shield lasting_shield(const QueueDraft& leaf, std::int32_t priority, const QueueDraft& holder,
                      std::int32_t held_priority) {
  using enum Shield;
  const bool is_own = &holder == &leaf;
  if (is_own && !leaf.policy().preempts_within_queue) return SameQueue;
  if (!is_own && !holder.is_at_or_below(fence_of(leaf))) return Fence;
  if (holder.policy().preemption_disabled) return Disabled;
  const bool is_outranked = is_own ? held_priority < priority : outranks(leaf, priority, holder, held_priority);
  return is_outranked ? None : Priority;
}

}  // namespace

bool has_any_claim(const Draft& draft, const QueueDraft& leaf) {
  return draft.model().config->queue_preemption &&
         (leaf.policy().preempts_within_queue || guarantor_of(leaf) != nullptr);
}

bool may_count_on(const Ask& ask, const Ask& victim, Draft& draft) {
  if (!ask.required_node.empty()) return victim.priority <= ask.priority;
  const QueueDraft& leaf = draft.queue(ask.queue);
  return draft.model().config->queue_preemption && (victim.queue == ask.queue || guarantor_of(leaf) != nullptr) &&
         lasting_shield(leaf, ask.priority, draft.queue(victim.queue), victim.priority) == Shield::None;
}

Claim::Claim(Draft& draft, const QueueDraft& leaf, const Ask& ask, FlavorChoice flavors)
    : draft_(draft),
      leaf_(leaf),
      ask_(ask),
      flavors_(std::move(flavors)),
      is_within_guarantee_(fits_guarantee(leaf, charge())),
      is_looping_(draft.model().comebacks.is_looping(ask.application, ask.created)),
      spares_work_since_(draft.model().repeated_plans.spares_work_since(ask)) {
  if (auto first = excess()) {
    full_queue_ = first->queue;
    quota_lack_ = std::move(first->lack);
  }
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
  if (&holder != &leaf_ && !is_within_guarantee_) return Shield::Fence;
  return lasting_shield(leaf_, ask_.priority, holder, priority);
}

Shield Claim::shield_of(const Victim& victim, const Resources& lack, const VictimSet& earlier) const {
  using enum Shield;
  const QueueDraft& holder = draft_.queue(victim.ask().queue);
  if (const Shield lasting = shield_of(holder, victim.priority()); lasting != None) return lasting;
  if (&holder == &leaf_) {
    const bool is_in_a_gang = victim.gang != nullptr || !victim.ask().task_group.empty();
    if (is_in_a_gang && victim.ask().owner == ask_.owner) return SameQueue;
  } else if (!is_borrowed(holder, victim, lack, earlier)) {
    return NotBorrowed;
  } else if (would_start_a_loop(holder, victim, lack, earlier)) {
    return CouldEvictBack;
  }
  if (!victim.ask().vacancy && victim.ask().created >= spares_work_since_) return CouldEvictBack;
  const Time end = end_of_min_runtime(victim);
  if (end <= draft_.now()) return None;
  next_unshielded_ = std::min(next_unshielded_, end);
  return MinRuntime;
}

// An ask that uses nothing of its own guarantee has no claim that could outweigh another queue's. A gang is
// one victim, so its spare members do not end the borrowing before it goes whole.
bool Claim::is_borrowed(const QueueDraft& holder, const Victim& victim, const Resources& lack,
                        const VictimSet& earlier) const {
  const Resources spare = victim.whole ? earlier.size_of_members(*victim.gang) : Resources();
  const auto borrows_any_of = [&](const Resources& types) {
    return borrows(leaf_, holder, victim.size(), without_device_aliases(types, ask_, leaf_, holder), spare) &&
           (charge().overlaps(guarantor_of(leaf_)->guaranteed()) ||
            !falls_below_guarantee(leaf_, holder, victim.size(), types));
  };
  // A victim that is chosen for its room also counts as borrowed in a type that the ask lacks under a maximum.
  return borrows_any_of(lack) ||
         (full_queue_ != nullptr && holder.is_at_or_below(*full_queue_) && borrows_any_of(quota_lack_));
}

bool Claim::would_start_a_loop(const QueueDraft& holder, const Victim& victim, const Resources& lack,
                               const VictimSet& earlier) const {
  if (could_evict_back(victim, lack, victim) || (is_looping_ && !is_plain_surplus(leaf_, holder, victim.size())))
    return true;
  // A member of a gang that goes whole cannot come back alone.
  const auto goes_with_its_gang = [&](const Victim& member) {
    const auto takes_it_along = [&](const Victim& other) { return other.whole && other.gang == member.gang; };
    return !member.whole && (takes_it_along(victim) || std::ranges::any_of(earlier.victims, takes_it_along));
  };
  return falls_below_guarantee(leaf_, holder, victim.size(), ask_.size()) &&
         std::ranges::any_of(earlier.victims, [&](const Victim& each) {
           return could_evict_back(each, each.wanted_for, victim) && !goes_with_its_gang(each);
         });
}

Time Claim::end_of_min_runtime(const Victim& victim) const {
  const Duration least = draft_.queue(victim.ask().queue).policy().min_runtime;
  return least == Duration() || (victim.ask().vacancy && !victim.whole) ? Time() : later(victim.started(), least);
}

// Whether the victim, coming back once the ask runs, could evict it. It can then lack only what the ask lacks now. A
// minimum running time would just slow such a loop down, so it does not count. `latest` is the one victim that is not
// counted as gone yet, and may be what leaves the others room in their guarantee.
bool Claim::could_evict_back(const Victim& gone, const Resources& lack, const Victim& latest) const {
  const QueueDraft& holder = draft_.queue(gone.ask().queue);
  const QueueDraft* guarantor = guarantor_of(holder);
  if (guarantor == nullptr || &holder == &leaf_ || !draft_.queue(latest.ask().queue).is_at_or_below(*guarantor))
    return false;
  const NodeSlot node = gone.allocation->node;
  const Resources returning = gone.whole ? draft_.charge_on(node, gone.gang->smallest_size()) : gone.size();
  const Resources in_its_place = draft_.charge_on(node, ask_.size());
  const Resources freed = leaf_.is_at_or_below(*guarantor) ? latest.size() - in_its_place : latest.size();
  if (!gone.ask().may_preempt || !fits_guarantee(holder, returning, freed) ||
      lasting_shield(holder, gone.priority(), leaf_, ask_.priority) != Shield::None) {
    return false;
  }
  Resources contested = lack;
  // A victim for devices, quota or room is chosen for that alone, whatever else the ask lacks.
  contested.raise_to((ask_.size() - coming_room_for(ask_, draft_.nodes()[node].room)).positive());
  if (full_queue_ != nullptr && holder.is_at_or_below(*full_queue_)) contested.raise_to(quota_lack_);
  contested = without_device_aliases(std::move(contested), ask_, holder, leaf_);
  contested.lower_to(returning);
  return borrows(holder, leaf_, in_its_place, contested, in_its_place);
}

VictimPolicy::Verdict Claim::judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const {
  if (shield_of(victim, lack, earlier) != Shield::None) return Verdict::Forbidden;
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
    if (Resources lack = queue->projected_excess_with(charge()); !lack.empty()) return Excess{queue, std::move(lack)};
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
