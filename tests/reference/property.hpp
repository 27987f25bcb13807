#pragma once

#include <functional>
#include <string>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

struct Verdict {
  std::string failure;  // how to repeat the run, and the fault in the smallest scenario found; empty if all passed
  std::size_t scenarios = 0;
};

// `fault_in` returns nothing for a scenario that passes.
Verdict check_scenarios(const std::function<std::string(const Scenario&)>& fault_in);

}  // namespace troupe::reference
