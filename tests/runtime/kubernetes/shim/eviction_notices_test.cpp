// The notice that a victim gets before its eviction, and calling it off.
#include "runtime/kubernetes/objects/write.hpp"
#include "tests/runtime/kubernetes/shim/victim_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

TEST_CASE_FIXTURE(VictimRig, "notice: a victim is told when it goes, and goes then") {
  set_queues("30s");
  api.put_node("n1", 2);
  run({"other", "victim"});
  const Time due = core.now() + 31s;
  add_owner();
  CHECK(api.pods.at("victim").evict_at == rfc3339_text(due));
  CHECK_FALSE(api.pods.at("victim").conditions.contains("DisruptionTarget"));
  pass(10s);
  CHECK(api.pods.at("owner").nominated == "n1");
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  SUBCASE("although its owner has put off the time") {
    api.pods.at("victim").evict_at = "2099-01-01T00:00:00Z";
    restart();
  }
  SUBCASE("although its owner has spoilt the time") {
    api.pods.at("victim").evict_at = "soon";
    restart();
  }
  pass(due - core.now() - 1s);
  CHECK(deleted() == "");
  CHECK(faults() == "");
  pass(2s);
  CHECK(deleted() == "victim");
  CHECK(noticed() == "victim");
  CHECK(count("event victim EvictionNotice") == 1);
  CHECK(count("mark victim Notice") == 1);
  CHECK(api.pods.at("victim").eviction_message.ends_with("the application owner in the queue root.owner"));
  finish_deleted();
  CHECK(node_of("owner") == "n1");
}

TEST_CASE_FIXTURE(VictimRig, "notice: it is called off when room turns up, and the next is whole") {
  set_queues("30s");
  api.put_node("n1", 2);
  run({"other", "victim"});
  add_owner();
  pass(20s);
  REQUIRE(noticed() == "victim");
  SUBCASE("the preemptor is withdrawn") { api.delete_pod("owner"); }
  SUBCASE("another pod ends") { finish("other"); }
  SUBCASE("a node comes") { api.put_node("n2", 1); }
  SUBCASE("the preemptor goes while no scheduler runs, and the time passes") {
    api.delete_pod("owner");
    advance_clock(1min);
    restart();
  }
  pass(6s);
  CHECK(noticed() == "");
  CHECK(count("event victim EvictionCalledOff") == 1);
  restart();
  pass(1min);
  CHECK(deleted() == "");
  add_owner(1, "later");
  pass(27s);
  CHECK(noticed() == "victim");
  CHECK(deleted() == "");
  pass(3s);
  CHECK(deleted() == "victim");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "notice: of two victims, only the one that is still needed goes") {
  set_queues("30s");
  api.put_node("n1", 3);
  run({"other", "v1", "v2"});
  add_owner(2);
  REQUIRE(noticed() == "v1 v2");
  finish("other");
  pass(1s);
  CHECK(noticed() == "v2");
  pass(30s);
  CHECK(deleted() == "v2");
}

TEST_CASE_FIXTURE(VictimRig, "notice: a victim that holds the preemptor's port goes although there is room") {
  const std::string port = R"({"spec": {"containers": [{"name": "main", "ports": [{"hostPort": 80}],
                               "resources": {"requests": {"cpu": "1"}}}]}})";
  set_queues("30s");
  api.put_node("n1", 2);
  run({"other"});
  api.create({.name = "victim", .extra = port});
  pass(1s);
  add_owner(1, "owner", port);
  finish("other");
  pass(31s);
  CHECK(deleted() == "victim");
  CHECK(count("mark victim CalledOff") == 0);
}

TEST_CASE_FIXTURE(VictimRig, "notice: a victim that is deleted meanwhile is not evicted as well") {
  set_queues("30s");
  api.put_node("n1", 2);
  run({"other", "victim"});
  add_owner();
  api.delete_pod("victim");
  pass(1min);
  CHECK(count("delete") + count("mark other") == 0);
  finish_deleted();
  CHECK(node_of("owner") == "n1");
}

TEST_CASE_FIXTURE(VictimRig, "notice: an annotation that a user writes neither shields a pod nor evicts it") {
  set_queues("30s");
  api.put_node("n1", 2);
  run({"early", "late"});
  api.pods.at("early").evict_at = "2001-01-01T00:00:00Z";
  api.pods.at("late").evict_at = "2099-01-01T00:00:00Z";
  restart();
  const Time due = core.now() + 31s;
  add_owner();
  CHECK(api.pods.at("late").evict_at == rfc3339_text(due));
  pass(30s);
  CHECK(deleted() == "late");
}

TEST_CASE_FIXTURE(VictimRig, "notice: a gang is noticed, called off and evicted as one") {
  set_queues("30s");
  for (const char* node : {"n1", "n2", "n3"}) api.put_node(node, 1);
  run_gang({"m1", "m2", "m3"}, 3);
  add_owner();
  pass(10s);
  CHECK(noticed() == "m1 m2 m3");
  api.delete_pod("owner");
  pass(1s);
  CHECK(noticed() == "");
  add_owner();
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  pass(28s);
  CHECK(noticed() == "m1 m2 m3");
  CHECK(deleted() == "");
  pass(3s);
  CHECK(deleted() == "m1 m2 m3");
  CHECK(count("mark m1 Notice") == 2);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "notice: a gang holds no room for a member that stops after its notice") {
  set_queues("5m");
  api.put_node("n1", 3);
  run_gang({"m1", "m2", "m3"}, 3);
  add_owner(3);
  for (const char* name : {"m1", "m2", "m3"}) {
    api.delete_pod(name);
    finish_deleted();
  }
  CHECK(node_of("owner") == "n1");
  CHECK(count("event m3 EvictionCalledOff") == 0);
}

TEST_CASE_FIXTURE(VictimRig, "notice: a gang that was noticed in part at a kill is not evicted in part") {
  set_queues("30s");
  api.put_node("n1", 3);
  run_gang({"m1", "m2", "m3"}, 3);
  submit_owner();
  advance_until("mark m", 1);
  restart();
  for (int second = 0; second < 40; ++second) {
    pass(1s);
    REQUIRE((deleted().empty() || deleted() == "m1 m2 m3"));
  }
  CHECK(deleted() == "m1 m2 m3");
}

TEST_CASE_FIXTURE(VictimRig, "notice: a spare member stays once its gang needs it for the minimum") {
  set_queues("30s");
  for (const char* node : {"n1", "n2", "n3"}) api.put_node(node, 1);
  run_gang({"m1", "m2", "m3"}, 2);
  add_owner();
  const std::string spare = noticed();
  REQUIRE(spare.size() == 2);
  const std::string lost = spare == "m1" ? "m2" : "m1";
  api.delete_pod(lost);
  pass(5s);
  CHECK(noticed() == "");
  finish_deleted();
  pass(40s);
  CHECK(count("delete") == 0);
  CHECK_FALSE(node_of("owner").empty());
}

TEST_CASE_FIXTURE(VictimRig, "notice: a running gang keeps its placeholder until it goes itself") {
  set_queues("30s");
  api.put_node("n1", 2);
  api.create({.name = "m1", .gang = 2, .policy = "gangSchedulingStyle=Hard"});
  pass(5s);
  REQUIRE(node_of("m1") == "n1");
  add_owner();
  pass(10s);
  CHECK(placeholders().size() == 1);
  api.delete_pod("owner");
  pass(1s);
  CHECK(noticed() == "");
  CHECK(placeholders().size() == 1);
  add_owner(2);
  pass(30s);
  CHECK(deleted() == "m1");
  finish_deleted();
  CHECK(node_of("owner") == "n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "notice: it counts against a disruption budget until it is called off") {
  set_queues("5m");
  api.put(Kind::DisruptionBudget, "db",
          R"({"spec": {"selector": {"matchLabels": {"role": "db"}}}, "status": {"disruptionsAllowed": 1}})");
  api.put_node("n1", 3);
  run({"plain"});
  for (const char* name : {"db1", "db2"}) {
    api.create({.name = name, .application = name, .extra = R"({"metadata": {"labels": {"role": "db"}}})"});
    pass(1s);
  }
  add_owner(1, "first");
  REQUIRE(noticed() == "db2");
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  SUBCASE("when the budget is reported anew") {
    for (const int allowed : {2, 1}) {
      api.patch(Kind::DisruptionBudget, "db", fmt::format(R"({{"status": {{"disruptionsAllowed": {}}}}})", allowed));
      settle();
    }
  }
  add_owner(1, "second");
  CHECK(noticed() == "db2 plain");
  for (const char* name : {"first", "second"}) api.delete_pod(name);
  pass(5s);
  add_owner(1, "third");
  CHECK(noticed() == "db2");
}

TEST_CASE_FIXTURE(VictimRig, "notice: very many are called off and carried out too") {
  api.put_node("n1", 80);
  for (int number = 0; number < 80; ++number) api.create({.name = fmt::format("p{}", number)});
  settle();
  set_queues("10s", 5);
  pass(21s);
  REQUIRE(count("mark") == 75);
  set_queues("10s", 10);
  pass(1s);
  CHECK(count("mark") == 80);
  pass(9s);
  CHECK(count("delete") == 70);
}

TEST_CASE_FIXTURE(VictimRig, "notice: quota preemption gives it, and calls off what the maximum no longer needs") {
  api.put_node("n1", 4);
  run({"p1", "p2", "p3", "p4"});
  set_queues("30s", 2);
  pass(21s);
  REQUIRE(noticed() == "p1 p2");
  CHECK(api.pods.at("p1").eviction_message == "its queue is above its maximum: root.a");
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  finish("p4");
  pass(10s);
  CHECK(noticed().size() == 2);
  pass(50s);
  CHECK(deleted() == noticed());
  CHECK(count("delete") == 1);
  CHECK(faults() == "");
}

}  // namespace
}  // namespace troupe::kube
