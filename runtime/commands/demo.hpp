#pragma once

#include "runtime/commands/grpc_scheduler.hpp"

namespace troupe {

// `troupe demo`: the real scheduler, with a made-up cluster as its shim. Runs until a signal stops it, or for `length`.
int run_demo(GrpcSchedulerOptions options, Duration length);

}  // namespace troupe
