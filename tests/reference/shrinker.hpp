#pragma once

#include <functional>
#include <vector>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

using Simplification = std::function<void(Scenario&)>;

// Each applies to a copy of `scenario`, makes it simpler and leaves it valid. The boldest come first.
std::vector<Simplification> simplifications_of(const Scenario& scenario);

}  // namespace troupe::reference
