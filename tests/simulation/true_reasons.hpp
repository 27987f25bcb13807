#pragma once

#include "tests/simulation/invariants.hpp"

namespace troupe::simulation {

// Every waiting ask of the application has a reason, and the reasons' numbers are the ledger's. Throws Violation.
void check_reasons(const Moment& moment, const Explanation& explanation);

}  // namespace troupe::simulation
