#include "actors/planner/preemption/borrowing.hpp"

#include <algorithm>

#include "messages/devices/device_needs.hpp"
#include "messages/placed_ask.hpp"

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

// Work that has a type which is guaranteed only on some flavors must be on one of them.
bool is_on_guaranteed_flavors(const QueueDraft& guarantor, const Resources& charge) {
  const FlavorIndex& flavors = guarantor.flavors();
  Resources needed;
  Resources met;
  for (const auto& promised : guarantor.guaranteed()) {
    const FlavorIndex::Meaning* meaning = flavors.meaning_of(promised.type());
    if (meaning == nullptr || promised.amount() <= 0 || guarantor.guaranteed().find(meaning->plain)) continue;
    needed.set(meaning->plain, charge[meaning->plain]);
    if (charge[promised.type()] > 0) met.set(meaning->plain, charge[meaning->plain]);
  }
  return needed.fits_in(met);
}

// How guarantees on flavors bear on the holder's work, in one plain type.
enum class ByFlavor : std::uint8_t { Unnamed, Borrowed, Guaranteed };

ByFlavor judge_by_flavor(ResourceType plain, const QueueDraft& claimant, const QueueDraft& holder,
                         const Resources& held, const Resources& added) {
  const QueueDraft& common = common_ancestor(claimant, holder);
  ByFlavor verdict = ByFlavor::Unnamed;
  for (const auto& each : held) {
    const ResourceType type = each.type();
    const FlavorIndex::Meaning* meaning = holder.flavors().meaning_of(type);
    if (meaning == nullptr || meaning->plain != plain) continue;
    if (const QueueDraft* level = guarantor_of(type, holder, &common)) {
      if (level->projected_usage(type) + added[type] > level->guaranteed()[type]) return ByFlavor::Borrowed;
      verdict = ByFlavor::Guaranteed;
    } else if (verdict == ByFlavor::Unnamed && guarantor_of(claimant)->guaranteed()[type] > 0) {
      verdict = ByFlavor::Borrowed;  // a guarantee on any flavor promises none in particular
    }
  }
  return verdict;
}

// Whether a guarantee below `common` names the type, on any flavor or on some.
bool is_named(ResourceType plain, const QueueDraft& leaf, const QueueDraft& common) {
  const auto names_it = [&](const Resources::Entry& promised) {
    const FlavorIndex::Meaning* meaning = leaf.flavors().meaning_of(promised.type());
    return (meaning != nullptr ? meaning->plain : promised.type()) == plain;
  };
  for (const QueueDraft* queue = &leaf; queue != &common; queue = queue->parent()) {
    if (std::ranges::any_of(queue->guaranteed(), names_it)) return true;
  }
  return false;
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

Resources unused_guarantee(const QueueDraft& leaf) {
  Resources unused;
  if (const QueueDraft* guarantor = guarantor_of(leaf)) {
    for (const auto& promised : guarantor->guaranteed())
      unused.set(promised.type(), promised.amount() - guarantor->projected_usage(promised.type()));
  }
  return unused;
}

bool fits_guarantee(const QueueDraft& leaf, const Resources& size, const Resources& freed) {
  const QueueDraft* guarantor = guarantor_of(leaf);
  if (guarantor == nullptr || (!leaf.flavors().empty() && !is_on_guaranteed_flavors(*guarantor, size))) return false;
  return std::ranges::all_of(guarantor->guaranteed(), [&](const Resources::Entry& promised) {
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
    const ByFlavor by_flavor =
        holder.flavors().empty() ? ByFlavor::Unnamed : judge_by_flavor(type, claimant, holder, held, added);
    if (by_flavor == ByFlavor::Borrowed) return true;
    if (const QueueDraft* level = guarantor_of(type, holder, &common))
      return level->projected_usage(type) + added[type] > level->guaranteed()[type];
    if (by_flavor == ByFlavor::Guaranteed) return false;
    // A guarantee of GPUs would be worthless if any ask could take the CPUs of its pods.
    return holder.projected_usage(type) + added[type] > 0 &&
           (guarantor_of(claimant)->guaranteed()[type] > 0 || !is_covered(*own, held, added));
  });
}

Resources without_device_aliases(Resources lack, const Ask& ask, const QueueDraft& claimant, const QueueDraft& holder) {
  if (!needs_devices(ask)) return lack;
  const QueueDraft& common = common_ancestor(claimant, holder);
  const auto is_guaranteed = [&](ResourceType type) { return is_named(type, holder, common); };
  const auto drop_aliases = [&](const DeviceOption& option) {
    const auto named = std::ranges::find_if(option.types, is_guaranteed);
    if (named == option.types.end()) return;
    for (const ResourceType type : option.types) {
      if (lack[type] <= 0 || is_guaranteed(type)) continue;
      lack.set(*named, std::max(lack[*named], lack[type]));
      lack.set(type, 0);
    }
  };
  for (const ClaimNeeds& claim : ask.traits->constraints->devices->claims) {
    for (const DeviceRequest& request : claim.requests) std::ranges::for_each(request, drop_aliases);
  }
  return lack;
}

bool falls_below_guarantee(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held,
                           const Resources& lack) {
  const QueueDraft& common = common_ancestor(claimant, holder);
  for (const QueueDraft* queue = &holder; queue != &common; queue = queue->parent()) {
    for (const auto& promised : queue->guaranteed()) {
      const ResourceType type = promised.type();
      const FlavorIndex::Meaning* meaning = holder.flavors().meaning_of(type);
      const bool is_lacking = lack[type] > 0 || (meaning != nullptr && lack[meaning->plain] > 0);
      if (is_lacking && held[type] > 0 && queue->projected_usage(type) - held[type] < promised.amount()) return true;
    }
  }
  return false;
}

bool is_plain_surplus(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held) {
  const QueueDraft* own = guarantor_of(holder, &common_ancestor(claimant, holder));
  return own == nullptr || (held.overlaps(own->guaranteed()) && !falls_below_guarantee(claimant, holder, held, held));
}

}  // namespace troupe
