#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Calls off the evictions under notice that nobody needs any more, and carries out the others when they are due.
// Returns when to look again. `not_before` is kept between plans, and spaces out the reviews of very many notices.
Time review_notices(Draft& draft, Time& not_before);

}  // namespace troupe
