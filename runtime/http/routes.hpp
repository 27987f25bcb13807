#pragma once

#include <vector>

#include "runtime/http/route.hpp"

namespace troupe {

std::vector<Routes> own_routes();

}  // namespace troupe
