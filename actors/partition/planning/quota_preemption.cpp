#include "actors/partition/planning/quota_preemption.hpp"

#include <absl/container/flat_hash_map.h>

namespace troupe {
namespace {

using Candidates = absl::flat_hash_map<QueueId, std::vector<Candidate*>>;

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

void evict_from_leaf(Draft& draft, std::vector<Candidate*>& candidates, Resources excess) {
  const auto key = [&](const Candidate* candidate) {
    const Ask& ask = *candidate->ask;
    const auto in_excess = std::count_if(ask.size().begin(), ask.size().end(),
                                         [&](const Resources::Entry& held) { return excess[held.type()] > 0; });
    const double fraction = static_cast<double>(in_excess) / static_cast<double>(ask.size().size());
    const auto hour = std::chrono::floor<std::chrono::hours>(ask.created).time_since_epoch();
    return std::tuple(!ask.may_be_preempted, ask.originator, -fraction, ask.priority, -hour, ask.size().sum(), ask.id);
  };
  std::erase_if(candidates, [](const Candidate* each) { return each->evicted; });
  std::sort(candidates.begin(), candidates.end(), [&](auto* left, auto* right) { return key(left) < key(right); });
  draft.offer_victims(candidates.begin(), candidates.end(), [&](Candidate& candidate) {
    const Resources& size = candidate.ask->size();
    if (!size.overlaps(excess) || !size.within(excess)) return true;
    excess.use_up(size);
    draft.evict(candidate, "its queue is above its maximum");
    return excess.any_positive();
  });
}

void evict_below(Draft& draft, const QueueEntry& queue, const Resources& excess, Candidates& candidates) {
  if (excess.empty()) return;
  // Applications stand beside child queues only after a reload has changed a queue's kind.
  Resources own = draft.queue(queue.id).staying();
  Resources whole;
  for (const auto& [name, child] : queue.children) {
    own -= draft.queue(child->id).staying();
    whole += above_guarantee(draft.queue(child->id));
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
    evict_below(draft, *child, share_of(above_guarantee(draft.queue(child->id))), candidates);
  }
}

}  // namespace

Time enforce_quotas(Draft& draft) {
  const QueueDirectory& queues = draft.directory().queues;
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
  if (due.empty() || !draft.has_occupants()) return next;
  Candidates candidates;
  for (Candidate* each : draft.occupancy().select([](const Ask&) { return true; })) {
    candidates[each->ask->queue].push_back(each);
  }
  for (const QueueId id : due) {
    const QueueDraft& queue = draft.queue(id);
    const Resources before = queue.staying();
    evict_below(draft, queues.at(id), excess_of(queue), candidates);
    const std::string freed = before == queue.staying() ? "nothing" : to_string(before - queue.staying());
    draft.journal().add(draft.now(),
                        {.kind = Journal::Kind::QuotaEnforced, .place = queues.at(id).settings->path, .note = freed},
                        std::make_shared<const Resources>(queue.max()));
    draft.note_quota_enforced(id);
  }
  return next;
}

}  // namespace troupe
