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

TEST_CASE("a child switches an inherited duration off with zero") {
  const Properties parent{{"preemption.withinQueue", "lowerPriority"},
                          {"preemption.minRuntime", "10m"},
                          {"preemption.notice", "30s"},
                          {"runtime.default", "1h"},
                          {"runtime.max", "8h"}};
  CHECK(read_policy(inherit_properties(parent, {})) == QueuePolicy{.preempts_within_queue = true,
                                                                   .min_runtime = 10min,
                                                                   .notice = 30s,
                                                                   .default_runtime = 1h,
                                                                   .max_runtime = 8h});
  const Properties off{{"preemption.withinQueue", "never"},
                       {"preemption.minRuntime", "0s"},
                       {"preemption.notice", "0s"},
                       {"runtime.default", "0s"},
                       {"runtime.max", "0s"}};
  CHECK(read_policy(inherit_properties(parent, off)) == QueuePolicy());
}

TEST_CASE("a reload changes only some properties of a dynamic queue") {
  const Properties own{{"backfill", "enabled"}, {"runtime.default", "1h"}, {"runtime.max", "2h"}};
  CHECK(follow_properties(own, {{"runtime.max", "3h"}, {"gang.placement", "whole"}}) ==
        Properties{{"backfill", "enabled"}, {"runtime.max", "3h"}});
}

TEST_CASE("a queue's rules give and cap running-time limits") {
  constexpr RuntimeRules rules{.by_default = 1h, .at_most = 8h};
  CHECK(rules.limit_for(0s, false) == 1h);
  CHECK(rules.limit_for(2h, false) == 2h);
  CHECK(rules.limit_for(9h, false) == 8h);
  CHECK(rules.limit_for(0s, true) == 8h);
  CHECK(RuntimeRules{.by_default = 9h, .at_most = 8h}.limit_for(0s, false) == 8h);
  CHECK(RuntimeRules().limit_for(0s, false) == no_limit);
}

}  // namespace troupe
