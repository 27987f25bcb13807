#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace troupe {

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time never = Time::max();

// Delays and creation times come from users, so the sum saturates instead of wrapping. `delay` is not negative.
constexpr Time later(Time time, Duration delay) { return time > never - delay ? never : time + delay; }

constexpr std::int64_t unix_nanos(Time time) { return time.time_since_epoch().count(); }

inline std::string unix_seconds_text(Time time) {
  return std::to_string(std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count());
}

}  // namespace troupe
