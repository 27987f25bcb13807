#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/reference/decision.hpp"
#include "tests/reference/scenario.hpp"

namespace troupe::reference {

// For each ask: `waits`, `reserves NODE` or `runs on NODE`.
using Outcome = std::map<std::string, std::string>;

struct Round {
  std::string steps;  // in `.case` form, to be sent as a single request
  Outcome outcome;    // once nothing more can be decided
};

// Plays the scenario on the reference.
std::vector<Round> predict(const Scenario& scenario, Coverage& coverage);

}  // namespace troupe::reference
