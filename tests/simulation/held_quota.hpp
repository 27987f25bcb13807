#pragma once

#include <cstdint>

#include "tests/simulation/invariants.hpp"

namespace troupe::simulation {

// The total of its asks that await victims.
Resources awaiting_in(const ApplicationView& application);

// What is held under one bound for the asks that await victims. No message tells a shim, so it is read from the view.
struct HeldQuota {
  HeldQuota(const Moment& moment, const Bound::Account& account);

  Resources resources;
};

}  // namespace troupe::simulation
