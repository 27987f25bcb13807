#include "tests/system/simulation.hpp"

#include <filesystem>

#include <doctest/doctest.h>

#include "tests/support/project_files.hpp"
#include "tests/support/quick_seeds.hpp"

namespace troupe::system_simulation {

TEST_CASE("system: the quick seeds pass, and put every rule to the test") {
  std::map<std::string, std::uint64_t> coverage;
  for (std::uint64_t seed = 1; seed <= quick_seeds(900); ++seed) {
    const Outcome outcome = play(script_for(seed));
    for (const auto& violation : outcome.violations)
      FAIL("seed ", seed, " fails. This script repeats it:\n", shrunk(script_for(seed), violation.first));
    for (const auto& [rule, times] : outcome.coverage) coverage[rule] += times;
  }
  if (!plays_all_seeds) return;
  for (const char* rule : {"a gang was repaired",
                           "a pod was protected by a disabled policy",
                           "a pod was protected by a fence",
                           "a pod was protected by its minimum running time",
                           "a pod was protected by its priority",
                           "admitted",
                           "an eviction after a failed plan",
                           "an eviction beside a needed peer",
                           "an eviction beside a stuck pod",
                           "an eviction beside another preemptor",
                           "an eviction by a gang",
                           "an eviction for GPUs",
                           "an eviction for a gang's port or peer",
                           "an eviction for a lowered maximum",
                           "an eviction for a parent's maximum",
                           "an eviction for a port or peer",
                           "an eviction for a required node",
                           "an eviction of a gang",
                           "an eviction of several pods",
                           "an eviction was called off",
                           "an eviction within a queue",
                           "asks-for-no-useless-node",
                           "asks-for-node",
                           "device-given-once",
                           "device-given-once-across-restart",
                           "evicted-whole",
                           "eviction-has-cause",
                           "evictions-stop",
                           "evicts-for-guarantee",
                           "evicts-for-required-node",
                           "evicts-within-queue",
                           "fallback-warning",
                           "has-condition",
                           "no-device-left",
                           "no-placeholder-left",
                           "node-fits",
                           "nomination-ends",
                           "notice-is-called-off",
                           "notice-is-given",
                           "notice-outlasts-restart",
                           "placeholder-is-needed",
                           "plan-is-kept",
                           "plan-is-kept-across-restart",
                           "plan-will-work",
                           "pod-group-status",
                           "preemptor-is-nominated",
                           "preferred-topology",
                           "progress",
                           "quota",
                           "quota-across-restart",
                           "rejection-has-cause",
                           "rejection-is-cheap",
                           "repair-timeout",
                           "reservation-gives-way",
                           "restart-changes-nothing",
                           "runs-with-its-devices",
                           "start",
                           "start-across-restart",
                           "start-completes",
                           "start-despite-refusal",
                           "start-of-later-run",
                           "timeout-not-early",
                           "timeout-not-late",
                           "topology",
                           "victim-does-not-evict-back",
                           "victim-goes",
                           "victim-is-told",
                           "victims-are-lawful",
                           "victims-are-needed",
                           "victims-are-needed-across-restart",
                           "what-if foretold a pod's return",
                           "what-if foretold a preemption",
                           "what-if foretold a start",
                           "what-if foretold a wait",
                           "what-if-comes-true"}) {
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
