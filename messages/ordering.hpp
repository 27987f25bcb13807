#pragma once

#include <cstdint>

#include <absl/container/inlined_vector.h>

#include "messages/ids.hpp"
#include "messages/queue_policy.hpp"
#include "messages/resources.hpp"
#include "messages/support/priority_counts.hpp"

// The order of applications and queues. Queues sort by it, and the planner applies it again after each decision.
namespace troupe {

// The priority that a queue's parent sees, after the queue's fence and offset.
std::int32_t lift_priority(const QueuePolicy& policy, std::int32_t priority);

inline std::int32_t queue_priority(const QueuePolicy& policy, const PriorityCounts& waiting) {
  return waiting.empty() ? no_priority : lift_priority(policy, waiting.highest());
}

using UsageRatios = absl::InlinedVector<double, 3>;

// Each type of `real` over the leaf's guarantee, largest first.
UsageRatios usage_ratios(const Resources& real, const Resources& guaranteed);

struct ApplicationRank {
  std::int32_t priority = 0;
  Time since;
  ApplicationId id{};
  UsageRatios usage;  // only in a fair leaf
  double past = 0;    // orders its user among those of a leaf with a half-life
  Time promoted;      // zero if it is not; the latest promotion goes first
};

struct ApplicationOrder {
  bool fair = false;
  bool priority_first = true;

  bool operator()(const ApplicationRank& left, const ApplicationRank& right) const {
    if (left.promoted != right.promoted) return left.promoted > right.promoted;
    if (priority_first && left.priority != right.priority) return left.priority > right.priority;
    if (left.past != right.past) return left.past < right.past;
    if (fair && left.usage != right.usage) return left.usage < right.usage;
    if (!fair && left.since != right.since) return left.since < right.since;
    if (left.priority != right.priority) return left.priority > right.priority;
    return left.id < right.id;
  }
};

}  // namespace troupe
