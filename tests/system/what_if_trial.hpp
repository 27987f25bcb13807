#pragma once

#include <cstddef>
#include <vector>

#include "runtime/what_if/on_kubernetes.hpp"
#include "tests/system/outcome.hpp"
#include "tests/system/trace.hpp"
#include "tests/system/world/world.hpp"

namespace troupe::system_simulation {

// Puts the steps that follow a script's `what-if` as a question to the state before them, and compares the answer with
// what those steps really do.
class WhatIfTrial {
 public:
  explicit WhatIfTrial(const World& world);

  // Call it after the world has played the step.
  void note(const CaseStep& step);
  // Returns how far the answer looks ahead.
  Duration ask();
  void tell(Trace& trace) const;
  // Call it once that time has passed. It says how the answer differs from what has happened, or is empty.
  std::string judge(Outcome& outcome) const;

 private:
  void note_job(const Job& job);

  const World& world_;
  what_if::Origin origin_;
  what_if::ClusterCopy copy_;
  std::vector<const Pod*> ran_;
  std::vector<const Pod*> waited_;
  std::ptrdiff_t last_place_ = 0;  // in the order of changes
  what_if::Question question_;
  what_if::Outcome answer_;
  std::vector<const Job*> submitted_;
};

}  // namespace troupe::system_simulation
