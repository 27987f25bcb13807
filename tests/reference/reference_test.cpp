#include <doctest/doctest.h>

#include "tests/reference/comparison.hpp"
#include "tests/reference/preemption_trial.hpp"
#include "tests/reference/property.hpp"

namespace troupe::reference {

TEST_CASE("reference: batched decisions end as single decisions do") {
  Coverage coverage;
  const Verdict verdict = check_scenarios([&](const Scenario& scenario) {
    return first_disagreement(predict(scenario, coverage), scenario.delivery_seed);
  });
  REQUIRE_MESSAGE(verdict.failure.empty(), verdict.failure);

  // Well below what is usual, so that other seeds pass too.
  const Coverage least_per_300_scenarios{
      {"allocated", 1500},
      {"reserved", 100},
      {"passed a node to keep its GPUs usable", 5},
      {"placed on its reserved node", 30},
      {"left its reserved node", 15},
      {"placed on its required node", 40},
      {"reserved its required node", 30},
      {"lost its reservation", 4},
      {"backed off", 15},
      {"held by a queue maximum", 500},
      {"held by a user or group limit", 250},
      {"held by an application count", 200},
  };
  for (const auto& least : least_per_300_scenarios) {
    CHECK_MESSAGE(coverage[least.first] >= least.second * (verdict.scenarios / 300), least.first);
  }
  // This is too rare to require a minimum count: a short run on another seed may have none.
  WARN(coverage["placed more than 128 at once"] > 0);
}

TEST_CASE("reference: queue preemption keeps its rules, is never in vain, and comes to rest") {
  Coverage coverage;
  const Verdict verdict =
      check_scenarios([&](const Scenario& scenario) { return preemption_fault(scenario, coverage); });
  REQUIRE_MESSAGE(verdict.failure.empty(), verdict.failure);

  CHECK(coverage["victims"] >= 40 * (verdict.scenarios / 300));
  CHECK(coverage["several asks preempted at once"] >= 4 * (verdict.scenarios / 300));
}

}  // namespace troupe::reference
