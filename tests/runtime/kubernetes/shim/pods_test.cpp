#include <doctest/doctest.h>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

bool is_bind_of(const Call& call, const std::string& pod) { return call.path.ends_with('/' + pod + "/binding"); }

TEST_CASE_FIXTURE(Rig, "shim: a pod is bound, gets its four events, and its application completes") {
  api.put_node("n1", 1);
  api.create({"p"});
  settle();
  CHECK(node_of("p") == "n1");
  CHECK(state_of("app") == "Running in root.a");
  finish("p");
  pass(completing_timeout);
  CHECK(state_of("app") == "Completed");
  for (const std::string reason : {"Scheduling", "Scheduled", "PodBindSuccessful", "TaskCompleted"}) {
    CHECK(count("event p " + reason) == 1);
  }
}

TEST_CASE_FIXTURE(Rig, "shim: Unschedulable is written once, and never for quota") {
  api.put_node("n1", 2);
  api.create({.name = "first", .application = "capped", .queue = "root.small"});
  api.create({.name = "second", .application = "capped", .queue = "root.small"});
  api.create({.name = "large", .cpu = 3});
  pass(5s);
  restart();
  pass(5s);
  CHECK(count("mark large Unschedulable") == 1);
  CHECK(count("mark second SchedulingSkipped") == 1);
  CHECK(count("mark") == 2);
  CHECK(node_of("second").empty());
}

TEST_CASE_FIXTURE(Rig, "shim: a refused bind frees its room, backs off, and keeps its application alive") {
  int tries = 0;
  intercept = [&](const Call& call) -> std::optional<Answer> {
    if (!is_bind_of(call, "refused")) return std::nullopt;
    ++tries;
    return Answer{403};
  };
  api.put_node("n1", 1);
  api.create({"refused"});
  pass(60s);
  CHECK((tries >= 6 && tries <= 9));  // waits of 1, 2, 4, 8, 16 and 30 s, each cut by up to half
  CHECK(core.query({.partition = "default", .history = true}).history.empty());
  api.create({.name = "other", .application = "other"});
  settle();
  CHECK(node_of("other") == "n1");
  intercept = nullptr;
  finish("other");
  pass(30s);
  CHECK(node_of("refused") == "n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "shim: a bind keeps its room until its outcome is known") {
  std::optional<Call> delayed;
  intercept = [&](const Call& call) -> std::optional<Answer> {
    if (is_bind_of(call, "first")) delayed = call;
    return is_bind_of(call, "first") || call.method == Method::Get ? std::optional(Answer{}) : std::nullopt;
  };
  api.put_node("n1", 1);
  api.create({"first"});
  api.create({"second"});
  pass(60s);
  CHECK(count("bind") == 0);
  SUBCASE("it had landed") { api.handle(delayed.value()); }
  SUBCASE("it was lost") {}
  intercept = nullptr;
  pass(10s);
  CHECK(node_of("first") == "n1");
  CHECK(count("event first Scheduled") == 1);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "shim: what happens to a pod or its node while the core places it") {
  api.put_node("n1", 1);
  settle();
  api.create({"p"});
  api.create({"next"});
  api.deliver(Kind::Pod, *store);
  step();
  core.run();
  std::string winner = "next";
  SUBCASE("it is deleted") { api.delete_pod("p"); }
  SUBCASE("somebody else binds it") {
    api.pods.at("p").node = "elsewhere";
    api.changed("p");
  }
  SUBCASE("the node comes back too small") {
    api.remove(Kind::Node, "n1");
    api.put_node("n1", 0);
    winner.clear();
  }
  settle();
  CHECK(count("bind") == (winner.empty() ? 0 : 1));
  CHECK(count("bind " + winner) == count("bind"));
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "shim: a pod that arrives as its application completes starts another") {
  api.put_node("n1", 1);
  api.create({"old"});
  settle();
  finish("old");
  settle();
  core.advance(completing_timeout);
  api.create({"new"});
  settle();
  CHECK(node_of("new") == "n1");
  CHECK(state_of("app") == "Running in root.a");
}

TEST_CASE_FIXTURE(Rig, "shim: a node that returns as its pod's application completes is not taken for empty") {
  api.put_node("n1", 1);
  api.create({"running"});
  settle();
  api.remove(Kind::Node, "n1");
  api.create({.name = "waiting", .application = "other"});
  settle();
  core.advance(completing_timeout);
  api.put_node("n1", 1);
  api.deliver(Kind::Node, *store);
  step();
  core.run();
  while (deliver_notices()) {
  }
  settle();
  CHECK(node_of("waiting").empty());
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "shim: a missing queue fails waiting pods, but not a running one") {
  api.put_node("n1", 4);
  api.create({.name = "new", .application = "new", .queue = "root.gone"});
  api.create({.name = "oldest", .queue = "root.gone"});
  advance_clock(2s);
  api.create({.name = "running", .queue = "root.gone", .node = "n1"});
  restart();
  settle();
  CHECK(api.pods.at("new").reason == "ApplicationRejected");
  CHECK(state_of("app") == "Running in root.@recovery@");
  CHECK(api.pods.at("oldest").reason == "ApplicationRejected");
  CHECK(count("mark") == 2);
  CHECK(faults() == "");
}

TEST_CASE("shim: the start does not depend on the order of the lists") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Rig rig(seed);
    for (const char* node : {"n1", "n2", "n3"}) rig.api.put_node(node, 1);
    rig.api.create({.name = "d", .application = "", .node = "n1"});
    for (const char* pod : {"c", "b"}) rig.api.create({.name = pod, .queue = "root.small"});
    rig.api.create({"a"});
    rig.restart();
    rig.settle();
    CHECK(rig.state_of("app") == "Running in root.a");
    CHECK(rig.node_of("a") + rig.node_of("b") + rig.node_of("c") == "n2n3");
  }
}

TEST_CASE_FIXTURE(Rig, "shim: a victim is marked, then deleted, and holds its room until it is gone") {
  api.put_node("n1", 1);
  api.create({"victim"});
  settle();
  api.create({.name = "owner", .application = "owner", .queue = "root.owner"});
  pass(5s);
  const auto place_of = [&](const char* write) { return std::find(api.writes.begin(), api.writes.end(), write); };
  REQUIRE(count("delete victim") == 1);
  CHECK((place_of("mark victim PreemptionByScheduler") < place_of("delete victim")));
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  pass(60s);
  CHECK(node_of("owner").empty());
  finish("victim");
  settle();
  CHECK(node_of("owner") == "n1");
}

TEST_CASE_FIXTURE(Rig, "shim: a pod waits for its claim, its volume and the claim's other user") {
  const std::string claim = R"({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]}})";
  api.put_node("n1", 4);
  api.create({.name = "p", .extra = claim});
  settle();
  CHECK(count("event p FailedScheduling") == 1);
  api.put(Kind::Claim, "c",
          R"({"spec": {"volumeName": "pv", "accessModes": ["ReadWriteOncePod"]}, "status": {"phase": "Bound"}})");
  settle();
  CHECK(node_of("p").empty());
  api.put(Kind::Volume, "pv");
  settle();
  CHECK(node_of("p") == "n1");
  api.create({.name = "q", .extra = claim});
  pass(5s);
  CHECK(count("event q FailedScheduling") == 1);
  CHECK(count("bind q") == 0);
  CHECK(condition_of("q") == "SchedulingSkipped");
  finish("p");
  settle();
  CHECK(node_of("q") == "n1");
}

TEST_CASE_FIXTURE(Rig, "shim: a change of namespace labels, of size or of a cordon reaches the core") {
  api.put_node("n1", 3, R"({"metadata": {"labels": {"zone": "z"}}})");
  api.create({.name = "peer", .cpu = 2, .application = "", .node = "n1"});
  api.create({.name = "follower", .extra = R"({"spec": {"affinity": {"podAffinity": {
      "requiredDuringSchedulingIgnoredDuringExecution": [{"labelSelector": {}, "topologyKey": "zone",
      "namespaceSelector": {"matchLabels": {"team": "x"}}}]}}}})"});
  settle();
  CHECK(node_of("follower").empty());
  api.put(Kind::Namespace, "ns", R"({"metadata": {"labels": {"team": "x"}}})");
  settle();
  CHECK(node_of("follower") == "n1");
  api.put_node("n1", 3, R"({"spec": {"unschedulable": true}})");
  api.pods.at("peer").cpu = 1;
  api.changed("peer");
  api.create({"last"});
  settle();
  CHECK(node_of("last").empty());
  api.put_node("n1", 3);
  settle();
  CHECK(node_of("last") == "n1");
}

TEST_CASE_FIXTURE(Rig, "shim: an application that never asked is removed with its last pod") {
  api.create({.name = "p", .extra = R"({"spec": {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}})"});
  settle();
  CHECK(state_of("app") == "New in root.a");
  CHECK(count("event p FailedScheduling") == 1);
  api.delete_pod("p");
  settle();
  CHECK(state_of("app") == "");
}

}  // namespace
}  // namespace troupe::kube
