#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "messages/options.hpp"
#include "runtime/simulator/policy.hpp"
#include "runtime/simulator/workload.hpp"

namespace troupe::simulator {

struct GangStyle {
  Duration placeholder_timeout{};  // not positive: the scheduler's default
  bool hard = false;
};

// What became of one job. Times count from the first submission.
struct JobOutcome {
  struct Attempt {
    Duration from;
    Duration to;
  };
  // Of one pod, in a job whose pods run by themselves.
  struct PodAttempt {
    Attempt span;
    std::size_t group = 0;
  };

  std::string queue;  // empty if it was rejected
  std::string refusal;
  std::vector<Attempt> attempts;         // all but the last were cut short
  std::vector<PodAttempt> pod_attempts;  // for such a job, these held the room
  bool finished = false;
  double idle_pod_seconds = 0;  // for which placeholders or pods held room while the job could not run
  std::uint64_t preemptions = 0;
  std::uint64_t timeouts = 0;
  std::uint64_t overruns = 0;
};

struct Outcome {
  std::vector<JobOutcome> job_outcomes;  // in the order of the jobs
  Duration end{};                        // of the last arrival or run
};

// Replays the workload as a shim would, against the real actors on the virtual clock. The jobs must be in order of
// arrival. `progress` is told how many have ended.
Outcome replay(const Workload& workload, const Policy& policy, const GangStyle& gangs, const SchedulerOptions& options,
               const std::function<void(std::size_t)>& progress);

}  // namespace troupe::simulator
