#pragma once

#include <array>
#include <cstdint>

#include "messages/time.hpp"

namespace troupe::history {

// Usage is added up by the day, by the hour and by the minute, so that any window takes few rows. In seconds.
inline constexpr std::array<std::int64_t, 3> grains{86'400, 3600, 60};

struct Retention {
  Duration runs = std::chrono::days(90);  // from their end
  Duration usage = std::chrono::days(400);
  Duration hourly_usage = std::chrono::days(35);
  std::int64_t most_runs = 0;  // that have ended; 0: any number
  std::int64_t most_pods = 0;

  Duration of_grain(std::int64_t grain) const {
    if (grain == grains[0]) return usage;
    return std::min<Duration>(usage, grain == grains[1] ? hourly_usage : std::chrono::hours(3));
  }
  // The start of the oldest row of that grain that is kept, in seconds since 1970.
  std::int64_t first_kept(std::int64_t grain, Time now) const {
    const std::int64_t edge =
        std::chrono::floor<std::chrono::seconds>(now.time_since_epoch() - of_grain(grain)).count();
    return std::max<std::int64_t>(edge, 0) / grain * grain;
  }
};

}  // namespace troupe::history
