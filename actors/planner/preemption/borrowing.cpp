#include "actors/planner/preemption/borrowing.hpp"

#include <algorithm>

namespace troupe {
namespace {

// Whether the work has a type that the guarantee names, and the queue is within the guarantee in all such types.
bool is_covered(const QueueDraft& guarantor, const Resources& held, const Resources& added) {
  return held.overlaps(guarantor.guaranteed()) &&
         std::ranges::all_of(guarantor.guaranteed(), [&](const Resources::Entry& promised) {
           const ResourceType type = promised.type();
           return held[type] <= 0 || guarantor.projected_usage(type) + added[type] <= promised.amount();
         });
}

}  // namespace

const QueueDraft& common_ancestor(const QueueDraft& one, const QueueDraft& other) {
  const QueueDraft* common = &one;
  while (!other.is_at_or_below(*common)) common = common->parent();
  return *common;
}

const QueueDraft* guarantor_of(const QueueDraft& leaf, const QueueDraft* end) {
  for (const QueueDraft* queue = &leaf; queue != end; queue = queue->parent()) {
    if (!queue->guaranteed().empty()) return queue;
  }
  return nullptr;
}

const QueueDraft* guarantor_of(ResourceType type, const QueueDraft& leaf, const QueueDraft* end) {
  for (const QueueDraft* queue = &leaf; queue != end; queue = queue->parent()) {
    if (queue->guaranteed().find(type)) return queue;
  }
  return nullptr;
}

bool fits_guarantee(const QueueDraft& leaf, const Resources& size, const Resources& freed) {
  const QueueDraft* guarantor = guarantor_of(leaf);
  return guarantor != nullptr && std::ranges::all_of(guarantor->guaranteed(), [&](const Resources::Entry& promised) {
           const ResourceType type = promised.type();
           return size[type] <= 0 || guarantor->projected_usage(type) - freed[type] + size[type] <= promised.amount();
         });
}

const QueueDraft& fence_of(const QueueDraft& leaf) {
  const QueueDraft* fence = &leaf;
  while (fence->parent() != nullptr && !fence->policy().preemption_fence) fence = fence->parent();
  return *fence;
}

std::int32_t priority_at(const QueueDraft& ancestor, const QueueDraft& leaf, std::int32_t priority) {
  for (const QueueDraft* queue = &leaf; queue != &ancestor; queue = queue->parent()) {
    priority = lift_priority(queue->policy(), priority);
  }
  return priority;
}

bool outranks(const QueueDraft& claimant, std::int32_t priority, const QueueDraft& holder, std::int32_t held_priority) {
  const QueueDraft& common = common_ancestor(claimant, holder);
  return priority_at(common, holder, held_priority) <= priority_at(common, claimant, priority);
}

bool borrows_everything(const QueueDraft& claimant, const QueueDraft& common) {
  return guarantor_of(claimant, &common) != nullptr;
}

bool borrows(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held, const Resources& lack,
             const Resources& added) {
  const QueueDraft& common = common_ancestor(claimant, holder);
  const QueueDraft* own = guarantor_of(holder, &common);
  if (own == nullptr) return borrows_everything(claimant, common);
  return std::ranges::any_of(lack, [&](const Resources::Entry& lacking) {
    const ResourceType type = lacking.type();
    if (lacking.amount() <= 0) return false;
    if (const QueueDraft* level = guarantor_of(type, holder, &common))
      return level->projected_usage(type) + added[type] > level->guaranteed()[type];
    // A guarantee of GPUs would be worthless if any ask could take the CPUs of its pods.
    return holder.projected_usage(type) + added[type] > 0 &&
           (guarantor_of(claimant)->guaranteed()[type] > 0 || !is_covered(*own, held, added));
  });
}

bool falls_below_guarantee(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held,
                           const Resources& lack) {
  const QueueDraft& common = common_ancestor(claimant, holder);
  for (const QueueDraft* queue = &holder; queue != &common; queue = queue->parent()) {
    for (const auto& promised : queue->guaranteed()) {
      const ResourceType type = promised.type();
      if (lack[type] > 0 && held[type] > 0 && queue->projected_usage(type) - held[type] < promised.amount())
        return true;
    }
  }
  return false;
}

bool is_plain_surplus(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held) {
  const QueueDraft* own = guarantor_of(holder, &common_ancestor(claimant, holder));
  return own == nullptr || (held.overlaps(own->guaranteed()) && !falls_below_guarantee(claimant, holder, held, held));
}

}  // namespace troupe
