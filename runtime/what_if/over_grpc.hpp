#pragma once

#include "runtime/what_if/outcome.hpp"
#include "runtime/what_if/sandbox.hpp"

namespace troupe::what_if {

// Loads a partition's state into a second core, as a shim would after a restart, makes the question's changes, and
// lets time pass. Throws BadQuestion or Abandoned.
Outcome answer_over_grpc(const Question& question, const Gateway& gateway, const SchedulerOptions& options,
                         const KeepGoing& keep_going);

}  // namespace troupe::what_if
