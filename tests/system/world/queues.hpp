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
  Amount guaranteed;                       // it does not name a type of which it has 0
  int max_applications = 0;                // 0: any number
  std::string only_user;                   // empty: anybody may submit
  bool whole = false;
  bool backfill = false;
  Duration repair_timeout = std::chrono::minutes(5);
  int priority_offset = 0;
  bool priority_fence = false;
  bool fence = false;  // of preemption
  // Queues inherit the rest.
  bool disabled = false;
  bool preempts_within = false;
  Duration min_runtime{};
  Duration notice{};
  Duration quota_delay{};
};

// A queue configuration, as its author means it.
struct Queues {
  static constexpr Duration preemption_delay = std::chrono::seconds(2);

  // The leaf that admits the job's pods; empty if they are rejected.
  std::string leaf_for(const Job& job) const;
  // With what it inherits. A queue that is not listed has no settings of its own.
  Queue effective(const std::string& path) const;
  std::string yaml() const;

  std::map<std::string, Queue> by_path;       // a parent need not be listed
  std::map<std::string, std::string> routes;  // by user: the queue that a placement rule prefers to the pod's own
};

// Empty for the root.
inline std::string parent_of(const std::string& queue) {
  const std::size_t dot = queue.rfind('.');
  return dot == std::string::npos ? "" : queue.substr(0, dot);
}

inline bool is_within(const std::string& queue, const std::string& ancestor) {
  return queue.starts_with(ancestor) && (queue.size() == ancestor.size() || queue[ancestor.size()] == '.');
}

}  // namespace troupe::system_simulation
