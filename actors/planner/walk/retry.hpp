#pragma once

#include <algorithm>
#include <cstdint>

#include "messages/time.hpp"

namespace troupe {

// When asks that have just got nothing must be looked at again.
struct Retry {
  Time at = never;
  bool on_any_change = false;  // whenever room or quota is freed, as some of them have named no triggers
  std::uint64_t tags = 0;      // bits under which the SkipCache watches the triggers of the others

  static Retry on_anything(Time at = never) { return {at, true}; }
  void add(const Retry& other) {
    *this = {std::min(at, other.at), on_any_change || other.on_any_change, tags | other.tags};
  }
};

}  // namespace troupe
