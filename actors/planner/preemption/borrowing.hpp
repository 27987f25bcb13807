#pragma once

#include <cstdint>

#include "actors/planner/draft/queue_draft.hpp"

// What guarantees, fences and priorities mean between two leaves: a claimant, which wants room, and a holder, which has
// it. Usage is always the projected usage, and the sizes of work are charges, with their flavored types.
namespace troupe {

const QueueDraft& common_ancestor(const QueueDraft& one, const QueueDraft& other);

// The nearest queue that has a guarantee, from the leaf up to but not including `end`. Null if there is none.
const QueueDraft* guarantor_of(const QueueDraft& leaf, const QueueDraft* end = nullptr);
// The same for a guarantee that names the type.
const QueueDraft* guarantor_of(ResourceType type, const QueueDraft& leaf, const QueueDraft* end);

// What the leaf's guarantor has not used of its guarantee. Empty if there is no guarantor.
Resources unused_guarantee(const QueueDraft& leaf);
// Whether `size` fits the unused guarantee of the leaf's guarantor, once `freed` has left it.
bool fits_guarantee(const QueueDraft& leaf, const Resources& size, const Resources& freed = {});

// The queue outside which the leaf's asks find no victims.
const QueueDraft& fence_of(const QueueDraft& leaf);

// The priority that `ancestor` sees, after the offsets and fences below it.
std::int32_t priority_at(const QueueDraft& ancestor, const QueueDraft& leaf, std::int32_t priority);
// Whether the holder's priority is no higher than the claimant's, as their common ancestor sees them.
bool outranks(const QueueDraft& claimant, std::int32_t priority, const QueueDraft& holder, std::int32_t held_priority);

// Whether a holder with no guarantee below `common` borrows all that it uses. It does not if it only inherits the
// guarantee that the claimant inherits too.
bool borrows_everything(const QueueDraft& claimant, const QueueDraft& common);

// Whether the holder borrows a type of `lack`, so that the claimant may take its work of the size `held`. `added`
// counts towards the holder's usage. The claimant must have a guarantor.
bool borrows(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held, const Resources& lack,
             const Resources& added = {});

// A device counts as several types. For those that the ask wants, this leaves in `lack` only the types that the
// holder's guarantee names, if it names any.
Resources without_device_aliases(Resources lack, const Ask& ask, const QueueDraft& claimant, const QueueDraft& holder);

// Whether losing `held` takes the holder, or a parent that the claimant does not share, below its guarantee in a type
// of `lack`.
bool falls_below_guarantee(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held,
                           const Resources& lack);

// Whether the holder has no guarantee, or loses nothing of it with `held`, in any type. Such evictions only ever add to
// the guarantees that are met, so they cannot go round in a ring.
bool is_plain_surplus(const QueueDraft& claimant, const QueueDraft& holder, const Resources& held);

}  // namespace troupe
