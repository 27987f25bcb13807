#pragma once

#include "runtime/rest/route.hpp"

namespace troupe {

namespace shadow {
class ShadowThread;
}

// `shadow` is null unless the process is one.
Routes shadow_routes(const shadow::ShadowThread* shadow);

}  // namespace troupe
