#pragma once

#include <map>
#include <string>

#include "tests/system/world/job.hpp"

namespace troupe::system_simulation {

struct Queue {
  Queue() = default;
  explicit Queue(const CaseStep& step);

  Amount max = Amount::limit_of("");
  Amount user_max = Amount::limit_of("");  // for each user
  int guaranteed = 0;                      // CPUs
  int max_applications = 0;                // 0: any number
  std::string only_user;                   // empty: anybody may submit
  bool whole = false;
  bool backfill = false;
  Duration repair_timeout = std::chrono::minutes(5);
};

// A queue configuration, as its author means it.
struct Queues {
  static constexpr Duration preemption_delay = std::chrono::seconds(2);

  // The leaf that admits the job's pods; empty if they are rejected.
  std::string leaf_for(const Job& job) const;
  std::string yaml() const;

  std::map<std::string, Queue> by_path;       // a parent need not be listed
  std::map<std::string, std::string> routes;  // by user: the queue that a placement rule prefers to the pod's own
};

inline bool is_within(const std::string& queue, const std::string& ancestor) {
  return queue.starts_with(ancestor) && (queue.size() == ancestor.size() || queue[ancestor.size()] == '.');
}

}  // namespace troupe::system_simulation
