#pragma once

#include <cstdint>

namespace troupe {

// How often each kind of thing in a ClusterModel has been looked at. Tests bound the planner's work by these counts,
// and so need no clock. No decision depends on them.
struct Visits {
  std::uint64_t nodes = 0;
  std::uint64_t queues = 0;
  std::uint64_t applications = 0;
  std::uint64_t pods = 0;  // waiting asks, and allocations as victims or in forecasts

  std::uint64_t total() const { return nodes + queues + applications + pods; }
};

}  // namespace troupe
