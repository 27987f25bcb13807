#pragma once

#include "runtime/history/keeper.hpp"
#include "runtime/rest/route.hpp"

namespace troupe {

// The metrics and the histories.
Routes metric_routes(const history::Keeper& history);

}  // namespace troupe
