#pragma once

#include <cstdint>
#include <string>

#include "messages/time.hpp"

namespace troupe {

// When a waiting application gets its next pod or its gang, if all work runs to its limit and no more arrives.
struct StartEstimate {
  // What keeps the time unknown.
  enum class Unknown : std::uint8_t {
    None,
    NoLimit,
    PastLimit,
    TimesOut,  // its own gang is given up first
    TooFar,    // too much would happen before then to work it out
  };

  Time time = never;
  Unknown unknown = Unknown::None;
  std::string application;  // the one that has no limit, or is past it
  std::size_t others = 0;   // how many more in its way have no known end
};

}  // namespace troupe
