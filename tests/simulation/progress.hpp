#pragma once

#include "tests/simulation/waiting_gangs.hpp"

namespace troupe::simulation {

// No ask or whole gang waits that could run, unless the room may be held for one of `gangs`. Throws Violation.
void check_progress(const Moment& moment, const WaitingGangs& gangs);

}  // namespace troupe::simulation
