#pragma once

#include <string>
#include <vector>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

struct Task {
  Ask ask;
  std::size_t leaf = 0;
};

struct Preemption {
  Task claimant;
  std::vector<Task> victims;
};

// What one request set off. The order of its decisions is not known, so usage is known only within bounds, and a law
// counts as broken if it is broken in every order.
struct Upheaval {
  std::vector<Task> ran_before;
  std::vector<Task> newly_placed;
  std::vector<Preemption> preemptions;
};

// Empty if there is none.
std::string broken_law(const std::vector<Queue>& queues, const Upheaval& upheaval);

}  // namespace troupe::reference
