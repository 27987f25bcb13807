#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/system/facts/scene.hpp"

namespace troupe::system_simulation {

// Whether the text has the job's queue and, if it has one, its application ID as words.
bool names(const std::string& text, const Job& job, const std::string& queue);

// The pods that Troupe chose as victims between two scenes.
Pods victims_between(const Scene& before, const Scene& after, const World& world);

struct Explanation {
  enum class Verdict : std::uint8_t { Sound, Unlawful, Needless, TooLarge };
  struct Eviction {
    Pods ask;  // empty: for a queue's maximum
    Pods victims;
    std::set<std::string> features;  // what made it worth testing
  };

  Verdict verdict = Verdict::Sound;
  std::vector<Eviction> evictions;  // if it is sound
};

// Troupe may decide several things at once, and the API server does not show in which order. This looks for an order
// of all the changes between two scenes in which each ask that evicts takes only lawful victims, and needs them all.
Explanation explain(const Scene& before, const Scene& after, const Pods& victims);

}  // namespace troupe::system_simulation
