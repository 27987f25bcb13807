#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace troupe::system_simulation {

// What a script has shown.
struct Outcome {
  std::map<std::string, std::string> violations;  // the first of each rule
  std::map<std::string, std::uint64_t> coverage;  // how often each rule was put to the test
  std::vector<std::string>
      snapshots;  // what each job's pods did, at each `settle`, until a restart may have forgotten too much
  std::map<std::size_t, std::string> unmet_answers;  // how they differ, by the script's step that ends the what-if
};

}  // namespace troupe::system_simulation
