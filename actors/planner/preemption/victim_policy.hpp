#pragma once

#include <cstdint>
#include <span>

#include "actors/planner/preemption/victim.hpp"

namespace troupe {

// Who may be evicted for one purpose, and who goes first. There is a policy for each kind of preemption: to win back a
// guarantee, to enforce a queue's maximum, and to clear a required node.
class VictimPolicy {
 public:
  enum class Verdict : std::uint8_t {
    Forbidden,
    LastResort,  // only if no other victim will do
    Permitted,
  };

  VictimPolicy() = default;
  VictimPolicy(const VictimPolicy&) = delete;
  VictimPolicy& operator=(const VictimPolicy&) = delete;
  virtual ~VictimPolicy() = default;

  // It is asked anew for each candidate, after the earlier victims have been counted in the draft.
  virtual Verdict judge(const Victim& victim) const = 0;
  // The best victim first, and vacancies before all others.
  virtual void sort(std::span<Evictable*> candidates) const = 0;
};

}  // namespace troupe
