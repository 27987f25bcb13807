#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/preemption.hpp"
#include "messages/reasons.hpp"

namespace troupe {

// Why a waiting ask, or its gang as one ask, does not preempt; or whom it waits for if it has.
struct PreemptionReport {
  enum class Verdict : std::uint8_t {
    Barred,
    OverLimit,  // of a user, a group or an application count, which no eviction lifts
    NoVictim,
    NotEnough,
    WillEvict,
    Waits,
  };

  // The pods that have what the ask lacks, and one kind of protection.
  struct Shielded {
    std::size_t pods = 0;
    std::string application;  // of one of them; under a minimum running time, the one whose time is up first
    Time until = never;
  };

  struct Leaving {
    std::string pod;
    std::string application;  // empty for another scheduler's pod
    std::string node;
    Time evict_at = never;  // if it is under notice
  };

  static constexpr std::size_t most_listed = 10;

  Verdict verdict = Verdict::Barred;
  PreemptionBar bar = PreemptionBar::None;  // Delay goes with the verdict that will hold once the delay is over
  Time end_of_delay = never;
  std::optional<Reason> limit;  // with OverLimit
  // If the ask is beyond a guarantee. `limit` is the guarantee, and `used` counts evictions under way as done.
  std::string guarantor;
  std::optional<Reason::Gap> gap;
  Resources guaranteed_flavors;  // in place of the gap, if the ask would be on none of them
  bool only_within_queue = false;
  std::map<Shield, Shielded> shielded;
  std::size_t victims = 0;       // the pods that it may evict, will evict or waits for
  std::vector<Leaving> leaving;  // up to `most_listed`, the last to go first
};

}  // namespace troupe
