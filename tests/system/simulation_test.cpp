#include "tests/system/simulation.hpp"

#include <array>

#include <doctest/doctest.h>

#include "tests/support/project_files.hpp"

namespace troupe::system_simulation {

TEST_CASE("system: the quick seeds pass, and put every rule to the test") {
  std::map<std::string, std::uint64_t> coverage;
  const std::array rules{"admitted", "has-condition", "nomination-ends", "rejection-is-cheap", "timeout-not-early"};
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const Outcome outcome = play(script_for(seed));
    for (const char* rule : rules) {
      if (outcome.violations.contains(rule))
        FAIL("seed ", seed, " fails. This script repeats it:\n", shrunk(script_for(seed), rule));
    }
    for (const auto& [rule, times] : outcome.coverage) coverage[rule] += times;
  }
  for (const char* rule : rules) CHECK_MESSAGE(coverage[rule] > 0, std::string(rule));
}

TEST_CASE("system: a seed repeats exactly, also from its script's text") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Outcome first = play(script_for(seed));
    const Outcome second = play(parse_case(script_of(script_for(seed))));
    CHECK(!first.snapshots.empty());
    CHECK(first.snapshots == second.snapshots);
    CHECK(first.coverage == second.coverage);
  }
}

TEST_CASE("system: a failure is cut down to the steps and options that it needs") {
  const Script script = parse_case("simulate seed=3\nnode n1\njob a urgent pods=2 owner=cron\nwait 1\n");
  CHECK(shrunk(script, "runs-to-its-end") ==
        "# runs-to-its-end: there is no owner called cron\nsimulate\njob a owner=cron\n");
}

}  // namespace troupe::system_simulation
