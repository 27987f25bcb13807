#pragma once

#include "runtime/http/route.hpp"

namespace troupe {

// Serves the web page at `/`.
Routes web_routes();

}  // namespace troupe
