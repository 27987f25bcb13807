#include "tests/system/simulation.hpp"

#include <filesystem>

#include <doctest/doctest.h>

#include "tests/support/project_files.hpp"

namespace troupe::system_simulation {

TEST_CASE("system: the quick seeds pass, and put every rule to the test") {
  std::map<std::string, std::uint64_t> coverage;
  for (std::uint64_t seed = 1; seed <= 500; ++seed) {
    const Outcome outcome = play(script_for(seed));
    for (const auto& violation : outcome.violations)
      FAIL("seed ", seed, " fails. This script repeats it:\n", shrunk(script_for(seed), violation.first));
    for (const auto& [rule, times] : outcome.coverage) coverage[rule] += times;
  }
  for (const char* rule : {"a gang was repaired",
                           "admitted",
                           "asks-for-no-useless-node",
                           "asks-for-node",
                           "evicted-whole",
                           "eviction-has-cause",
                           "fallback-warning",
                           "has-condition",
                           "no-placeholder-left",
                           "node-fits",
                           "nomination-ends",
                           "placeholder-is-needed",
                           "pod-group-status",
                           "preferred-topology",
                           "progress",
                           "quota",
                           "quota-across-restart",
                           "rejection-has-cause",
                           "rejection-is-cheap",
                           "repair-timeout",
                           "restart-changes-nothing",
                           "start",
                           "start-across-restart",
                           "start-completes",
                           "start-despite-refusal",
                           "start-of-later-run",
                           "timeout-not-early",
                           "timeout-not-late",
                           "topology"}) {
    CHECK_MESSAGE(coverage[rule] > 0, std::string(rule));
  }
}

TEST_CASE("system: the kept scripts pass") {
  int scripts = 0;
  for (const auto& file : std::filesystem::directory_iterator(project_path("tests/system/cases"))) {
    ++scripts;
    for (const auto& violation : play(parse_case(text_of(file.path()))).violations)
      FAIL_CHECK(file.path().string(), ": ", violation.first, ": ", violation.second);
  }
  CHECK(scripts > 0);
}

TEST_CASE("system: a seed repeats exactly, also from its script's text") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Outcome first = play(script_for(seed));
    const Outcome second = play(parse_case(script_of(script_for(seed))));
    CHECK(first.coverage.at("node-fits") > 0);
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
