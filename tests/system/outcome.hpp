#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace troupe::system_simulation {

// The running pods after one step of a twin script.
struct Layout {
  std::multiset<std::string> jobs;
  std::multiset<std::pair<std::string, std::string>> places;  // job and node
  std::size_t snapshots_before = 0;
};

// What a script has shown.
struct Outcome {
  std::map<std::string, std::string> violations;  // the first of each rule
  std::map<std::string, std::uint64_t> coverage;  // how often each rule was put to the test
  std::vector<Layout> layouts;
  // What each job's pods did, at each `settle`, until a restart may have forgotten too much.
  std::vector<std::string> snapshots;
  std::map<std::size_t, std::string> unmet_answers;  // how they differ, by the script's step that ends the what-if
};

}  // namespace troupe::system_simulation
