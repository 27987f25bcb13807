#pragma once

#include "messages/batch_sizes.hpp"
#include "messages/time.hpp"

namespace troupe {

// Fixed for the life of the process.
struct SchedulerOptions {
  Duration completing_timeout = std::chrono::seconds(30);
  bool reservations = true;
  bool decides = true;      // if not, it only counts what the shim reports, and says why asks would wait
  Duration clock_offset{};  // Unix time minus the actor system's monotonic time
  BatchSizes batch_sizes;
};

}  // namespace troupe
