#pragma once

#include "runtime/service.hpp"

namespace troupe {

// `troupe demo`: the real service, with a made-up cluster as its shim. Runs until a signal stops it, or for `length`.
int run_demo(const ServiceOptions& options, Duration length);

}  // namespace troupe
