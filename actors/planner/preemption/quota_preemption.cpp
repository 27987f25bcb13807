#include "actors/planner/preemption/quota_preemption.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {
namespace {

using CandidatesByQueue = absl::flat_hash_map<QueueId, std::vector<Evictable*>>;

Resources above_guarantee(const QueueDraft& queue) { return (queue.staying() - queue.guaranteed()).positive(); }

Resources excess_of(const QueueDraft& queue) {
  const Resources staying = queue.staying();
  Resources excess;
  for (const auto& limit : queue.max()) excess.set(limit.type(), staying[limit.type()] - limit.amount());
  for (const QueueDraft* level = &queue; level != nullptr; level = level->parent())
    excess.lower_to(above_guarantee(*level));
  return excess.positive();
}

// amount × part / whole, rounded down.
Amount portion(Amount amount, Amount part, Amount whole) {
  Amount product = 0;
  if (!__builtin_mul_overflow(amount, part, &product)) return product / whole;
  return static_cast<Amount>(static_cast<long double>(amount) / static_cast<long double>(whole) *
                             static_cast<long double>(part));
}

// Prefers victims that hold mostly the types in excess, then low priorities, then the newest by the hour, then the
// smallest. Those that opted out of preemption and originators go last.
class QuotaPolicy : public VictimPolicy {
 public:
  explicit QuotaPolicy(const Resources& excess) : excess_(excess) {}

  Verdict judge(const Victim& /*victim*/, const Resources& /*lack*/, const VictimSet& /*earlier*/) const override {
    return Verdict::Permitted;
  }

  void sort(std::span<Evictable*> candidates) const override {
    std::ranges::sort(candidates, {}, [this](const Evictable* candidate) {
      const Ask& ask = *candidate->ask;
      const auto in_excess = std::count_if(ask.charge().begin(), ask.charge().end(),
                                           [&](const Resources::Entry& held) { return excess_[held.type()] > 0; });
      const double fraction = static_cast<double>(in_excess) / static_cast<double>(ask.charge().size());
      const auto hour = std::chrono::floor<std::chrono::hours>(ask.created).time_since_epoch();
      return std::tuple(!ask.vacancy, !ask.may_be_preempted, ask.originator, -fraction, ask.priority, -hour,
                        ask.size().sum(), arrival_of(ask));
    });
  }

 private:
  const Resources& excess_;
};

void evict_from_leaf(Draft& draft, std::vector<Evictable*>& candidates, const Resources& excess) {
  const QuotaPolicy policy(excess);
  policy.sort(candidates);
  VictimChooser chooser(draft, policy);
  {
    const Trial trial(draft);
    chooser.shed(candidates, excess);
  }
  for (Evictable* victim : chooser.take().allocations()) draft.evict(*victim, "its queue is above its maximum");
}

void evict_below(Draft& draft, const QueueEntry& queue, const Resources& excess, CandidatesByQueue& candidates) {
  if (excess.empty()) return;
  // A queue has both applications and child queues only after a reload has changed its kind.
  Resources own = draft.queue(queue.id).staying();
  Resources whole;
  for (const auto& [name, child] : queue.children) {
    own -= draft.queue(child).staying();
    whole += above_guarantee(draft.queue(child));
  }
  whole += own;
  const auto share_of = [&](const Resources& part) {
    Resources share;
    for (const auto& over : excess) {
      const Amount held = part[over.type()];
      if (held > 0) share.set(over.type(), std::min(held, portion(over.amount(), held, whole[over.type()])));
    }
    return share.positive();
  };
  evict_from_leaf(draft, candidates[queue.id], share_of(own));
  for (const auto& [name, child] : queue.children) {
    evict_below(draft, draft.model().queues.at(child), share_of(above_guarantee(draft.queue(child))), candidates);
  }
}

}  // namespace

Time enforce_quotas(Draft& draft) {
  const QueueIndex& queues = draft.model().queues;
  Time next = never;
  std::vector<QueueId> due;  // a parent is older than its children, so its turn comes first
  for (const QueueId id : queues.over_quota()) {
    const Time deadline = queues.at(id).offer->quota_deadline;
    if (deadline <= draft.now()) {
      due.push_back(id);
    } else {
      next = std::min(next, deadline);
    }
  }
  if (due.empty() || !draft.has_allocation_lists()) return next;
  CandidatesByQueue candidates;
  for (Evictable* each : draft.evictable_anywhere([](const Ask&) { return true; })) {
    candidates[each->ask->queue].push_back(each);
  }
  for (const QueueId id : due) {
    const QueueDraft& queue = draft.queue(id);
    const Resources before = queue.staying();
    evict_below(draft, queues.at(id), excess_of(queue), candidates);
    draft.note_quota_enforced({id, queue.max(), before - queue.staying()});
  }
  return next;
}

}  // namespace troupe
