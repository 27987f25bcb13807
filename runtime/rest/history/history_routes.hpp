#pragma once

#include "runtime/history/source.hpp"
#include "runtime/rest/route.hpp"

namespace troupe {

// Past runs and usage.
Routes history_routes(history::Source& source);

}  // namespace troupe
