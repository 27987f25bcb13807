#include <doctest/doctest.h>

#include "runtime/shadow/comparison.hpp"
#include "tests/runtime/kubernetes/what_if/what_if_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// The rig's own shim never steps, so the test is the scheduler in charge.
struct ShadowRig : WhatIfRig {
  // Looks once a second.
  std::string watch_for(Duration duration) {
    for (const Time end = core.now() + duration; core.now() < end; advance_clock(1s)) {
      for (std::size_t kind = 0; kind < FakeApi::kinds; ++kind) {
        while (api.deliver(static_cast<Kind>(kind), store.value())) {
        }
      }
      what_if::Origin now = origin();
      if (reloaded) now.registration.configuration = reloaded;
      comparison.take({copy(), {}, std::exchange(verdicts, {})}, now, {.incumbent = incumbent}, [] { return true; });
    }
    shadow::Report report;
    comparison.fill(report);
    std::string text;
    for (const shadow::Difference& each : report.differences)
      text += fmt::format("{}: {}{}\n", each.subject, each.text, each.until == never ? "" : " (over)");
    return text;
  }
  void bind(const std::string& pod) {
    api.pods.at(pod).node = "n1";
    api.changed(pod);
  }
  std::string uid_of(const std::string& pod) const { return api.pods.at(pod).uid; }

  shadow::Comparison comparison;
  shadow::Verdicts verdicts;
  std::shared_ptr<const Configuration> reloaded;
  std::optional<shadow::Incumbent> incumbent;
};

TEST_CASE("shadow: a pod that waits in vain is reported, and remembered only if that lasted") {
  ShadowRig rig;
  rig.api.put_node("n1", 2);
  rig.api.create({.name = "soon"});
  rig.api.create({.name = "late"});
  CHECK(rig.watch_for(2s) == "");
  CHECK(rig.watch_for(1s).starts_with("ns/late: It waits, and Troupe would start it on n1, in root.a.\nns/soon: "));
  rig.bind("soon");
  rig.watch_for(30s);
  rig.bind("late");
  CHECK(rig.watch_for(1s) == "ns/late: It waits, and Troupe would start it on n1, in root.a. (over)\n");
}

TEST_CASE("shadow: admission differs in both directions") {
  ShadowRig rig;
  rig.api.put_node("n1", 1);
  rig.api.create({.name = "runs", .queue = "root.typo", .node = "n1"});
  rig.api.create({.name = "waits", .application = "other", .queue = "root.typo"});
  for (const char* queue : {"a", "typo"}) {
    rig.verdicts.rejected.push_back(fmt::format(
        R"({{"metadata": {{"name": "for-{0}", "namespace": "ns", "uid": "{0}", "labels": {{"applicationId": "{0}", "queue": "root.{0}"}}}},
            "spec": {{"schedulerName": "yunikorn"}}, "status": {{"phase": "Failed"}}}})",
        queue));
  }
  const std::string report = rig.watch_for(3s);
  CHECK(report.starts_with("ns/runs: It runs, but Troupe would not have admitted it"));
  CHECK(report.find("\nns/waits: Troupe would not admit it. Its application is rejected") != std::string::npos);
  CHECK(report.ends_with("\nns/for-a: It was rejected, and Troupe would have admitted it to root.a. (over)\n"));
  CHECK(report.find("for-typo") == std::string::npos);
}

TEST_CASE("shadow: queues and usage are compared for the pods that both know") {
  ShadowRig rig;
  rig.api.put_node("n1", 4);
  rig.api.create({.name = "same", .node = "n1"});
  rig.api.create({.name = "moved", .application = "other", .queue = "root.small", .node = "n1"});
  const auto allocation = [](const std::string& uid) {
    return fmt::format(R"({{"allocationKey": "{}", "resource": {{"vcore": 1000, "pods": 1}}}})", uid);
  };
  rig.watch_for(1s);
  rig.incumbent = shadow::read_incumbent(
      fmt::format(R"([{{"queueName": "root.a", "allocations": [{}, {}, {}]}}])", allocation(rig.uid_of("same")),
                  allocation(rig.uid_of("moved")), allocation("newer-than-the-copy")),
      R"({"queuename": "root", "children": [{"queuename": "root.a"}]})");
  CHECK(rig.watch_for(3s) ==
        "ns/moved: It is in root.a, and Troupe would put it in root.small.\n"
        "root.a: Troupe would count 1 vcore instead of 2, and 1 pods instead of 2.\n"
        "root.small: Troupe would count 1 vcore instead of 0, and 1 pods instead of 0.\n");
  CHECK_THROWS_WITH(shadow::read_incumbent("<html>", ""),
                    "its applications are not JSON; give the address of its REST API");
}

TEST_CASE("shadow: only a victim that Troupe would have spared is reported") {
  ShadowRig rig;
  rig.api.put_node("n1", 2);
  rig.api.create({.name = "old", .node = "n1"});
  rig.watch_for(2s);
  rig.api.create({.name = "young", .node = "n1"});
  rig.api.create({.name = "owner", .application = "owner", .queue = "root.owner"});
  std::string victim = "young";
  std::string message = "Preempted by " + rig.uid_of("owner") + " from application owner in root.owner";
  std::string expected;
  SUBCASE("the same victim") {}
  SUBCASE("another victim") {
    victim = "old";
    expected = "ns/old: It was preempted for owner. Troupe would have spared it, and evicted ns/young. (over)\n";
  }
  SUBCASE("a preemptor that no look has seen") {
    victim = "old";
    message = "Preempted by uid-99 from application sudden in root.owner";
  }
  std::shared_ptr<const Configuration> reloaded;
  SUBCASE("a reload that no look has seen") {
    victim = "old";
    reloaded = std::make_shared<const Configuration>(*rig.origin().registration.configuration);
  }
  rig.watch_for(2s);
  rig.reloaded = reloaded;
  const std::string uid = rig.uid_of(victim);
  rig.api.delete_pod(victim);
  rig.watch_for(1s);
  rig.verdicts.preemptions.push_back({uid, message});
  CHECK(rig.watch_for(1s) == expected);
}

TEST_CASE("shadow: an eviction that the other scheduler does not make is reported") {
  ShadowRig rig;
  rig.api.put_node("n1", 1);
  rig.api.create({.name = "borrower", .node = "n1"});
  rig.api.create({.name = "owner", .application = "owner", .queue = "root.owner"});
  CHECK(rig.watch_for(9s) == "");
  CHECK(rig.watch_for(3s).starts_with("ns/borrower: It runs, and Troupe would evict it: "));
}

}  // namespace
}  // namespace troupe::kube
