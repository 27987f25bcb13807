#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/reference/prediction.hpp"

namespace troupe::reference {

// Plays the rounds on the real actors. Returns nothing if each ends as predicted; otherwise the steps up to the first
// that does not, and how it differs.
std::string first_disagreement(const std::vector<Round>& rounds, std::uint64_t delivery_seed);

}  // namespace troupe::reference
