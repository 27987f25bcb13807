#pragma once

#include <cstdint>
#include <vector>

#include "tests/system/facts/gang_runs.hpp"

namespace troupe::system_simulation {

enum class Answer : std::uint8_t { No, Open, Yes };

// Pods that are placed together: one pod, or what a gang lacks.
struct WaitingWork {
  const Job* job;
  std::vector<const Pod*> pods;
  bool is_gang = false;
  Answer could_ever_run = Answer::Open;  // on these nodes, once all that can end has ended
  Answer has_room = Answer::Open;        // No: not even once the terminating pods have gone
  Answer is_admitted = Answer::Open;     // by its queue and limits, and complete. Yes: even after all else that waits
  bool fits_limits = false;              // surely, if it goes first
};

// All work that waits for Troupe, but for members beyond the minimum of a gang that has not reached it.
std::vector<WaitingWork> waiting_work(const World& world, const Charges& charges, const GangRuns& gangs);

}  // namespace troupe::system_simulation
