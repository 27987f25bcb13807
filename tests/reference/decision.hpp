#pragma once

#include <map>
#include <string>

#include "tests/reference/census.hpp"

namespace troupe::reference {

// In how many decisions each rule had a say, to show that the scenarios reach it.
using Coverage = std::map<std::string, std::size_t>;

// Takes one decision after another until one achieves nothing. It knows no placeholders and evicts nothing.
void settle(World& world, Coverage& coverage);

}  // namespace troupe::reference
