#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "tests/simulation/invariants.hpp"

namespace troupe::simulation {

// A job with placeholders that wait to be placed whole, at one quiet moment.
struct WaitingGang {
  const Job* job = nullptr;
  const ApplicationView* application = nullptr;
  std::vector<const Pod*> members;
  Resources total;
  std::int32_t least_priority = std::numeric_limits<std::int32_t>::max();
  bool is_uniform = true;  // equal members that may use any node, for which the packer misses no place
  bool asked_in_full = false;
  bool may_be_first = false;  // nothing rules out that room is held for it
  Time start = never;         // as it is told
};

using WaitingGangs = std::map<std::string, WaitingGang>;

WaitingGangs waiting_gangs(const Moment& moment, const std::vector<Explanation>& explanations);

}  // namespace troupe::simulation
