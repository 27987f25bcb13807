#pragma once

#include <cstdint>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

// Its configuration is valid, and nothing in it can cause an eviction. Amounts are small, so that ties are common.
Scenario random_scenario(std::uint64_t seed);

}  // namespace troupe::reference
