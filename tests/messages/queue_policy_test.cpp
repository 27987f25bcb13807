#include "messages/queue_policy.hpp"

#include <doctest/doctest.h>

namespace troupe {

using namespace std::chrono_literals;

TEST_CASE("every property sets its part of the policy") {
  const QueuePolicy policy = read_policy({{"application.sort.policy", "fair"},
                                          {"application.sort.priority", "Disabled"},
                                          {"priority.policy", "FENCE"},
                                          {"priority.offset", "-2147483648"},
                                          {"preemption.policy", "fence"},
                                          {"preemption.delay", "5s"},
                                          {"quota.preemption.delay", "2m"},
                                          {"application.unschedasks.backoff", "12"},
                                          {"application.unschedasks.backoff.delay", "1s"}});
  CHECK(policy == QueuePolicy{.fair = true,
                              .priority_first = false,
                              .priority_fence = true,
                              .priority_offset = INT32_MIN,
                              .preemption_fence = true,
                              .preemption_delay = 5s,
                              .quota_preemption_delay = 2min,
                              .backoff_asks = 12,
                              .backoff_delay = 1s});
  CHECK(read_policy({{"preemption.policy", "DISABLED"}}) == QueuePolicy{.preemption_disabled = true});
}

TEST_CASE("an unreadable property means the default") {
  CHECK(read_policy({{"application.sort.policy", "FAIR"},
                     {"application.sort.priority", "no"},
                     {"priority.offset", "2147483648"},
                     {"preemption.delay", "0s"},
                     {"quota.preemption.delay", "-1s"},
                     {"application.unschedasks.backoff", "-1"},
                     {"application.unschedasks.backoff.delay", "10"}}) == QueuePolicy());
}

TEST_CASE("fences and offsets stay on the queue that sets them") {
  const Properties parent{{"priority.policy", "fence"},
                          {"priority.offset", "7"},
                          {"preemption.policy", "fence"},
                          {"owner", "data"},
                          {"preemption.delay", "1s"}};
  CHECK(inherit_properties(parent, {{"preemption.delay", "2s"}}) == Properties{{"priority.policy", "default"},
                                                                               {"priority.offset", "0"},
                                                                               {"preemption.policy", "default"},
                                                                               {"owner", "data"},
                                                                               {"preemption.delay", "2s"}});
  CHECK(inherit_properties(parent, parent) == parent);
  CHECK(inherit_properties({{"preemption.policy", "Disabled"}}, {}) == Properties{{"preemption.policy", "Disabled"}});
}

}  // namespace troupe
