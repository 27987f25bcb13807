#pragma once

#include <cstdint>
#include <span>

#include "actors/planner/preemption/victim.hpp"

namespace troupe {

// Who may be evicted for one purpose, and who goes first. There is a policy for each kind of preemption: for a Claim,
// to enforce a queue's maximum, and to clear a required node.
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

  // It is asked anew for each candidate, after the `earlier` victims have been counted in the draft. `lack` is what was
  // lacking before the first of them.
  virtual Verdict judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const = 0;
  // The best victim first, and vacancies before all others.
  virtual void sort(std::span<Evictable*> candidates) const = 0;
  // Of two sets of victims, the one whose highest rank is lower goes.
  virtual std::int32_t rank_of(const Victim& /*victim*/) const { return no_priority; }
};

}  // namespace troupe
