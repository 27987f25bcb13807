#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "runtime/simulator/results.hpp"

namespace troupe::simulator {

// The runs of one workload.
struct Report {
  // A row for each measure and a column for each run, with the heading in the first row.
  using Grid = std::vector<std::vector<std::string>>;

  std::string workload;  // in a sentence
  std::vector<Measure> measures;
  std::vector<RunResult> runs;

  // One grid for all jobs, and then one for each queue if there are several, and one for the users.
  std::vector<Grid> grids() const;
  // The notes of all runs, each once. A note that does not hold for all runs names those for which it does.
  std::vector<std::string> notes() const;
};

void print_text(const Report& report, std::ostream& out);
std::string as_json(const Report& report);
// One page that loads nothing else.
std::string as_html(const Report& report);

}  // namespace troupe::simulator
