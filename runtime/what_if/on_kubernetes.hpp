#pragma once

#include <memory>

#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/what_if/outcome.hpp"
#include "runtime/what_if/sandbox.hpp"

namespace troupe::what_if {

// All that a second shim needs to carry on from where the running one is.
struct ClusterCopy {
  std::unique_ptr<kube::Store> store;
  kube::ShimOptions shim;
};

// Starts a shim and a core on the copy, as after a restart, makes the question's changes, and lets time pass.
// Throws BadQuestion or Abandoned.
Outcome answer_on_kubernetes(const Question& question, const Origin& origin, ClusterCopy copy,
                             const KeepGoing& keep_going);

}  // namespace troupe::what_if
