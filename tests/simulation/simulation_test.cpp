#include "tests/simulation/simulation.hpp"

#include <doctest/doctest.h>

#include "tests/support/quick_seeds.hpp"

namespace troupe::simulation {

TEST_CASE("simulation: the quick seeds pass, and reach every state, every kind of release and every reason") {
  Coverage coverage;
  for (std::uint64_t seed = 1; seed <= quick_seeds(700); ++seed) {
    const auto failure = run_seed(seed, 200, coverage);
    if (failure) FAIL("seed ", seed, " fails. This case repeats it:\n", shortest_case(*failure));
  }
  if (!plays_all_seeds) return;
  for (const char* reached : {"Running",
                              "Completed",
                              "Failed",
                              "Resuming",
                              "restart",
                              "reconfigure",
                              "the node was removed",
                              "the partition was removed",
                              "the placeholder timeout ran out",
                              "the application has completed",
                              "the application is failing",
                              "a real ask takes the placeholder's place",
                              "a real ask is larger than the placeholder",
                              "a queue wins back its guarantee",
                              "an ask requires this node",
                              "its queue is above its maximum",
                              "it has overrun its troupe/maxRuntime, and a gang needs its room",
                              "a gang was placed whole",
                              "an estimated start was kept",
                              "work was let by a gang",
                              "room was lent",
                              "a flavor's quota",
                              "queue-max",
                              "user-limit",
                              "group-limit",
                              "max-applications",
                              "never-fits",
                              "no-room",
                              "constraints",
                              "gang-incomplete",
                              "awaiting-release",
                              "back-off",
                              "queue-stopped"}) {
    CHECK_MESSAGE(coverage[reached] >= 3, std::string(reached));
  }
}

TEST_CASE("simulation: a seed repeats exactly") {
  Coverage first;
  Coverage second;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    run_seed(seed, 200, first);
    run_seed(seed, 200, second);
  }
  CHECK(first.at("allocated") > 100);
  CHECK(first == second);
}

TEST_CASE("simulation: a failure is cut down to the steps that it needs, and reads back as a case") {
  const std::vector<CaseStep> steps =
      parse_case("register\n  partitions:\n  - x\nnode n1 memory:1\njump 1\ndrain n1\ncheck\nask a k - on=n1\ncheck");
  const auto fails = [](const std::vector<CaseStep>& some) -> std::string {
    const auto has = [&](const char* verb) {
      return std::any_of(some.begin(), some.end(), [&](const CaseStep& each) { return each.verb == verb; });
    };
    return has("jump") && has("ask") ? "both" : "";
  };
  const std::string text = case_text(shortened({7, steps, "at first"}, fails));
  CHECK(text == "# both\nsimulate seed=7\nregister\n  partitions:\n  - x\njump 1\nask a k - on=n1\n");
  CHECK(replay_case(text).starts_with("the configuration was refused"));
}

}  // namespace troupe::simulation
