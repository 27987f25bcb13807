#pragma once

#include <algorithm>

#include "messages/time.hpp"

namespace troupe {

inline constexpr Duration no_limit = Duration::max();

// When work that starts at `start` reaches its running-time limit.
constexpr Time end_of(Time start, Duration limit) { return limit == no_limit ? never : later(start, limit); }

// What a queue makes of the running-time limits of its applications.
struct RuntimeRules {
  Duration by_default = no_limit;
  Duration at_most = no_limit;

  // `declared` is not positive if the application declares none. Pods that all have deadlines need no default.
  constexpr Duration limit_for(Duration declared, bool pods_have_deadlines) const {
    if (declared > Duration()) return std::min(declared, at_most);
    return pods_have_deadlines ? at_most : std::min(by_default, at_most);
  }
  bool operator==(const RuntimeRules&) const = default;
};

}  // namespace troupe
