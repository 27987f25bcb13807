#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Starts a gang whose placeholders are all placed. Each member takes a placeholder's node, or another in its stead. If
// one can do neither, none does, and the gang is told to place its members without their placeholders.
void swap_members(Draft& draft, ApplicationDraft& application);

}  // namespace troupe
