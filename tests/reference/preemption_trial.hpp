#pragma once

#include <string>

#include "tests/reference/decision.hpp"
#include "tests/reference/scenario.hpp"

namespace troupe::reference {

// Fills the scenario's nodes with its asks, lets some that are left over preempt, and confirms every eviction. Ties
// between victims are free, so the outcome is judged and not predicted. Returns the steps and the fault, or nothing.
std::string preemption_fault(const Scenario& scenario, Coverage& coverage);

}  // namespace troupe::reference
