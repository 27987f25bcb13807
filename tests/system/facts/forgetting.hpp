#pragma once

#include "tests/system/facts/gang_runs.hpp"

namespace troupe::system_simulation {

// Whether a restart at this moment may lose something that no pod records, and that decides who starts next.
// docs/reference/reliability.md lists these things.
bool restart_may_forget(const World& world, const Charges& charges, const GangRuns& gangs);

// Whether a victim has gone in the last second of its minimum running time, which a restart counts in whole seconds.
bool restart_has_rounded_a_clock(const World& world, const Charges& charges);

// A decision that needs no other write reaches the API server within this time, unless a fault strikes.
inline constexpr Duration write_delay = std::chrono::milliseconds(20);

// A preemptor's nomination is written with its reason for waiting, up to this long after its victims are chosen.
inline constexpr Duration nomination_delay = std::chrono::milliseconds(1400);

// Whether the last kill came within that time, while several jobs waited that could take the victims' room.
bool restart_may_forget_preemptor(const World& world);

}  // namespace troupe::system_simulation
