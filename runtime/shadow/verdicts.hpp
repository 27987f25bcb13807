#pragma once

#include <string>
#include <vector>

#include "runtime/kubernetes/watches/watches.hpp"
#include "runtime/shadow/victim_judge.hpp"

namespace troupe::shadow {

// What the scheduler in charge has done to pods, which their present state no longer shows.
struct Verdicts {
  std::vector<Preemption> preemptions;
  std::vector<std::string> rejected;  // each pod as JSON
};

// Adds to `verdicts` on the client's loop, from `since` on. Whoever reads them there should clear them.
void follow_verdicts(kube::Watches& watches, Verdicts& verdicts, Time since);

}  // namespace troupe::shadow
