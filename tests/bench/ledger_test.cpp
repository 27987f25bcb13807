#include "bench/ledger.hpp"

#include <doctest/doctest.h>

namespace troupe::bench {
namespace {

constexpr Size half{.vcore = 2, .memory = 2, .pods = 1, .gpu = 1};

struct TwoNodes {
  Ledger ledger;

  TwoNodes() {
    for (const char* id : {"n1", "n2"}) ledger.add_node({id, half * 2});
    for (const char* key : {"a", "b", "c"}) ledger.add_ask({.key = key, .size = half}, 7);
  }
};

TEST_CASE_FIXTURE(TwoNodes, "a node may be filled exactly, and refilled after a release") {
  CHECK(ledger.place({"a", "n1"}) == 7);
  ledger.place({"b", "n1"});
  ledger.release({.key = "a"});
  ledger.place({"c", "n1"});
  CHECK(ledger.used() == half * 2);
  CHECK_FALSE(ledger.is_placed("a"));
  CHECK(ledger.is_placed("c"));
}

TEST_CASE_FIXTURE(TwoNodes, "a node that is overfilled in any one type fails the run") {
  ledger.place({"a", "n1"});
  ledger.place({"b", "n1"});
  for (const Size& size : {Size{.vcore = 1}, Size{.memory = 1}, Size{.pods = 1}, Size{.gpu = 1}}) {
    Ledger full = ledger;
    full.add_ask({.key = "extra", .size = size}, 0);
    CHECK_THROWS_WITH_AS(full.place({"extra", "n1"}), "n1 is overfilled by extra", Failure);
  }
}

TEST_CASE_FIXTURE(TwoNodes, "a key that is placed twice fails the run, also after its release") {
  ledger.place({"a", "n1"});
  CHECK_THROWS_WITH_AS(ledger.place({"a", "n2"}), "a was placed twice, on n1 and on n2", Failure);
  ledger.release({.key = "a"});
  CHECK_THROWS_WITH(ledger.place({"a", "n2"}), "a was placed, but was never asked for or has ended");
}

TEST_CASE_FIXTURE(TwoNodes, "a pod cannot go to an unknown node, or leave the one that it runs on") {
  CHECK_THROWS_WITH(ledger.place({"a", "n3"}), "a was placed on unknown node 'n3'");
  ledger.add_ask({.key = "old", .size = half, .running_on = "n2"}, 0);
  CHECK_THROWS_WITH(ledger.place({"old", "n1"}), "old runs on n2, but was placed on n1");
}

TEST_CASE_FIXTURE(TwoNodes, "a victim is announced once") {
  ledger.add_ask({.key = "victim", .size = half, .preemptable = true}, 0);
  ledger.place({"victim", "n1"});
  const Release preemption{.key = "victim", .cause = ReleaseCause::Preempted};
  ledger.release(preemption);
  CHECK_THROWS_WITH(ledger.release(preemption), "victim was released twice, or before it was placed");
}

TEST_CASE_FIXTURE(TwoNodes, "an ordinary pod is not preempted, replaced or timed out") {
  ledger.place({"a", "n1"});
  for (const auto cause : {ReleaseCause::Preempted, ReleaseCause::Replaced, ReleaseCause::TimedOut})
    CHECK_THROWS_AS(ledger.release({.key = "a", .cause = cause}), Failure);
}

}  // namespace
}  // namespace troupe::bench
