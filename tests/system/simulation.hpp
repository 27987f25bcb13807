#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "tests/support/case_step.hpp"
#include "tests/system/outcome.hpp"

// The simulation of the whole system, which docs/contributing/testing.md describes.
namespace troupe::system_simulation {

// Its first step is `simulate`.
using Script = std::vector<CaseStep>;

Script script_for(std::uint64_t seed);

// Plays the script, lets all work run and end, and checks throughout.
Outcome play(const Script& script, std::ostream* trace = nullptr);

// The text of a script with as few steps and options as could be found that still violates the rule.
std::string shrunk(Script script, const std::string& rule);

}  // namespace troupe::system_simulation
