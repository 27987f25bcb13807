#pragma once

#include "actors/planner/gangs/gang_memory.hpp"

namespace troupe {

// The step that goes before all others. It serves gangs that have been given their room already: it swaps members for
// their placeholders, places replacements, finds room for vacancies, and gives up repairs that take too long.
// Returns when time alone may change its answer.
Time see_to_urgent_gangs(Draft& draft, GangMemory& memory);

// Whether a degraded gang's other members are evicted once its replacement has waited too long.
bool may_evict_survivors(const GangOffer& gang, const DisruptionBudgets& budgets);

}  // namespace troupe
