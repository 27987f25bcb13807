#pragma once

#include <string>
#include <vector>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

struct AskInQueue {
  Ask ask;
  std::size_t leaf = 0;
};

// Asks share a node and its victims, so a victim must be lawful for one of those that may count on it.
struct Eviction {
  AskInQueue victim;
  std::vector<AskInQueue> claimants;
};

// The placements and preemptions that one request caused. Their order is not known, so usage is known only within
// bounds, and a rule counts as broken only if it is broken in every order.
struct RequestEffects {
  std::vector<AskInQueue> ran_before;
  std::vector<AskInQueue> newly_placed;
  std::vector<AskInQueue> claimants;  // the asks that await victims
  std::vector<Eviction> evictions;
};

// Describes a rule of preemption that the effects break. Empty if they break none.
std::string broken_rule(const std::vector<Queue>& queues, const RequestEffects& effects);

}  // namespace troupe::reference
