#pragma once

#include <algorithm>
#include <cstdint>

#include "messages/time.hpp"

namespace troupe {

// What could give another answer to asks that have just got nothing.
struct Retry {
  // Each includes the ones before it.
  enum class On : std::uint8_t {
    TheirNodes,  // a change on a node that one of `rules` admits
    TheirQueue,  // a change in what their own queue uses
    Anything,
  };

  Time at = never;
  On on = On::TheirNodes;
  std::uint64_t rules = 0;  // bits that the SkipCache has given to their node rules

  static Retry on_anything(Time at = never) { return {at, On::Anything}; }
  void add(const Retry& other) { *this = {std::min(at, other.at), std::max(on, other.on), rules | other.rules}; }
};

}  // namespace troupe
