#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Whether the placeholder's room is enough for the ask. It is not if the node has shrunk, or others have overfilled it.
bool fits_in_place_of(const IdlePlaceholder& placeholder, const Ask& ask, const Resources& free);

// Starts a gang whose placeholders are all placed. Each member takes a placeholder's node, or another in its stead. If
// one can do neither, none does, and the gang is told to place its members without their placeholders.
void swap_members(Draft& draft, ApplicationDraft& application);

}  // namespace troupe
