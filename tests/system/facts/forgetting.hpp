#pragma once

#include "tests/system/facts/gang_runs.hpp"

namespace troupe::system_simulation {

// Whether a restart at this moment may lose something that no pod records, and that decides who starts next.
// docs/reference/reliability.md lists these things.
bool restart_may_forget(const World& world, const Charges& charges, const GangRuns& gangs);

}  // namespace troupe::system_simulation
