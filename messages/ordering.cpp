#include "messages/ordering.hpp"

#include <functional>

namespace troupe {

std::int32_t lift_priority(const QueuePolicy& policy, std::int32_t priority) {
  if (policy.priority_fence) return policy.priority_offset;
  using Limits = std::numeric_limits<std::int32_t>;
  const std::int64_t lifted = std::int64_t{priority} + policy.priority_offset;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(lifted, Limits::min(), Limits::max()));
}

UsageRatios usage_ratios(const Resources& real, const Resources& guaranteed) {
  UsageRatios ratios;
  for (const auto& entry : real) {
    ratios.push_back(to_double(entry.amount()) / to_double(std::max<Amount>(guaranteed[entry.type()], 1)));
  }
  std::sort(ratios.begin(), ratios.end(), std::greater{});
  return ratios;
}

}  // namespace troupe
