#include "actors/planner/preemption/guarantee_policy.hpp"

#include <algorithm>

namespace troupe {
namespace {

const QueueDraft& common_ancestor(const QueueDraft& one, const QueueDraft& other) {
  const QueueDraft* common = &one;
  while (!other.is_at_or_below(*common)) common = common->parent();
  return *common;
}

std::int32_t priority_at(const QueueDraft& ancestor, const QueueDraft& leaf, std::int32_t priority) {
  for (const QueueDraft* queue = &leaf; queue != &ancestor; queue = queue->parent()) {
    priority = lift_priority(queue->policy(), priority);
  }
  return priority;
}

Resources excess_with(const Resources& size, const QueueDraft& queue) {
  Resources excess;
  for (const auto& limit : queue.max()) {
    const Amount asked = size[limit.type()];
    // The root's maximum is the nodes' room, of which a vacancy with no node takes none.
    const Amount off_nodes = queue.parent() == nullptr ? queue.offer().resources.off_nodes[limit.type()] : 0;
    const Amount over = queue.projected_usage(limit.type()) - off_nodes + asked - limit.amount();
    if (asked > 0 && over > 0) excess.set(limit.type(), over);
  }
  return excess;
}

}  // namespace

bool outranks(const QueueDraft& leaf, std::int32_t priority, const QueueDraft& victim_leaf,
              std::int32_t victim_priority) {
  const QueueDraft& common = common_ancestor(leaf, victim_leaf);
  return priority_at(common, victim_leaf, victim_priority) <= priority_at(common, leaf, priority);
}

GuaranteePolicy::GuaranteePolicy(Draft& draft, QueueDraft& leaf, const Ask& ask)
    : draft_(draft), leaf_(leaf), ask_(ask), fence_(&leaf) {
  while (fence_->parent() != nullptr && !fence_->policy().preemption_fence &&
         excess_with(ask.size(), *fence_).empty()) {
    fence_ = fence_->parent();
  }
}

bool GuaranteePolicy::may_take_from(const QueueDraft& queue) const {
  return &queue != &leaf_ && !queue.policy().preemption_disabled && queue.is_at_or_below(*fence_) &&
         is_over_guarantee(queue);
}

VictimPolicy::Verdict GuaranteePolicy::judge(const Victim& victim) const {
  const QueueDraft& queue = draft_.queue(victim.ask().queue);
  if (!victim.ask().size().overlaps(ask_.size()) || !may_take_from(queue)) return Verdict::Forbidden;
  const bool stays = stays_at_guarantee(queue, victim.size());
  if (!stays && (victim.gang == nullptr || !is_borrowed_in_part(queue, victim))) return Verdict::Forbidden;
  if (!outranks(leaf_, ask_.priority, queue, victim.priority())) return Verdict::Forbidden;
  return stays ? Verdict::Permitted : Verdict::LastResort;
}

// One node's candidates are in this order already.
void GuaranteePolicy::sort(std::span<Evictable*> candidates) const {
  const auto goes_first = [](const Evictable* left, const Evictable* right) {
    return is_better_victim(*left->ask, *right->ask);
  };
  if (!std::ranges::is_sorted(candidates, goes_first)) std::ranges::sort(candidates, goes_first);
}

Resources GuaranteePolicy::missing_headroom() const {
  Resources missing;
  for (const QueueDraft* queue = &leaf_; queue != nullptr; queue = queue->parent()) {
    missing.raise_to(excess_with(ask_.size(), *queue));
  }
  return missing;
}

bool GuaranteePolicy::is_over_guarantee(const QueueDraft& queue) const {
  const QueueDraft* end = leaf_.guaranteed().empty() ? nullptr : &common_ancestor(leaf_, queue);
  bool any_guarantee = false;
  for (const QueueDraft* level = &queue; level != end; level = level->parent()) {
    for (const auto& promised : level->guaranteed()) {
      if (ask_.size()[promised.type()] > 0 && level->projected_usage(promised.type()) > promised.amount()) return true;
      any_guarantee = true;
    }
  }
  return !any_guarantee;
}

bool GuaranteePolicy::stays_at_guarantee(const QueueDraft& queue, const Resources& freed) const {
  return std::all_of(queue.guaranteed().begin(), queue.guaranteed().end(), [&](const Resources::Entry& promised) {
    const ResourceType type = promised.type();
    return freed[type] == 0 || ask_.size()[type] == 0 || queue.projected_usage(type) - freed[type] >= promised.amount();
  });
}

// Whether the victim would not fit its queue's guarantee if it came back. Then it cannot preempt in its turn, so taking
// its queue below the guarantee starts no loop.
bool GuaranteePolicy::is_borrowed_in_part(const QueueDraft& queue, const Victim& victim) const {
  const Resources& returning = victim.whole ? victim.gang->smallest_size() : victim.size();
  return std::any_of(queue.guaranteed().begin(), queue.guaranteed().end(), [&](const Resources::Entry& promised) {
    const ResourceType type = promised.type();
    const Amount borrowed = queue.projected_usage(type) - promised.amount();
    return ask_.size()[type] > 0 && returning[type] > 0 && borrowed > 0 &&
           borrowed > victim.size()[type] - returning[type];
  });
}

}  // namespace troupe
