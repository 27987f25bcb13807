// A gang is repaired when it loses a member.
#include "tests/runtime/kubernetes/shim/life_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

TEST_CASE_FIXTURE(LifeRig, "gang: a lost member's room is held for a minute, and its replacement gets it") {
  each_way();
  run_gang();
  add_rival();
  pass(5s);
  lose("m2");
  pass(50s);
  CHECK(running("rival") == 0);
  CHECK(strength() == GangStrength{2, 3});
  CHECK(faults() == "");
  add("m4");
  settle();
  CHECK(running() == 3);
  CHECK(strength() == GangStrength{3, 3});
  lose("m4");
  pass(59s);
  CHECK(running("rival") == 0);
  pass(2s);
  CHECK(running("rival") == 1);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: held room stays held across a restart") {
  each_way();
  run_gang();
  add_rival();
  lose("m2");
  pass(5s);
  restart();
  pass(20s);
  CHECK(running("rival") == 0);
  add("m4");
  settle();
  CHECK(running() == 3);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: a member that is lost with its node keeps its quota, and blocks no other queue") {
  queue = "root.capped";
  run_gang();
  api.put_node("small", 2, R"({"spec": {"taints": [{"key": "k", "effect": "NoSchedule"}]}})");
  const std::string tolerates = R"({"spec": {"tolerations": [{"key": "k", "operator": "Exists"}]}})";
  api.create({.name = "rival", .application = "rival", .queue = queue, .extra = tolerates});
  lose_with_node("m2");
  add("m4");
  api.create({.name = "stranger", .cpu = 2, .application = "stranger", .queue = "root.other", .extra = tolerates});
  pass(10s);
  CHECK(running("stranger") == 1);
  finish("stranger");
  pass(10s);
  CHECK(running("rival") == 0);
  CHECK(condition_of("m4") == "Unschedulable");
  CHECK(faults() == "");
  add_nodes({"n4"});
  settle();
  CHECK(running() == 3);
}

TEST_CASE_FIXTURE(LifeRig, "gang: a replacement goes before work that has reserved the node") {
  run_gang();
  add_nodes({"n4"});
  api.create({.name = "short", .application = "short", .queue = "root.other"});
  settle();
  for (const char* name : {"r1", "r2", "r3", "r4"})
    api.create({.name = name, .application = "rival", .queue = "root.other"});
  pass(5s);
  lose_with_node("m2");
  add("m4");
  pass(100s);
  finish("short");
  settle();
  CHECK(node_of("m4") == "n4");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: the rest are evicted once a replacement has waited for five minutes") {
  int evictions = 2;
  bool replaced = true;
  bool restarts = false;
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restarts = true; }
  SUBCASE("unless no replacement waits") { replaced = false, evictions = 0; }
  SUBCASE("unless a survivor has no controller") { owner.clear(), evictions = 0; }
  SUBCASE("unless a budget forbids it") {
    api.put(Kind::DisruptionBudget, "b", R"({"spec": {"selector": {}}, "status": {"disruptionsAllowed": 1}})");
    evictions = 0;
  }
  run_gang();
  pass(100s);
  lose_with_node("m2");
  if (replaced) add("m4");
  pass(200s);
  if (restarts) restart();
  pass(98s);
  if (replaced) CHECK(api.pods.at("m4").message.ends_with("its other members are evicted.") == (evictions > 0));
  CHECK(count("delete") == 0);
  pass(4s);
  CHECK(count("delete") == evictions);
  if (evictions == 0) return;

  for (const char* name : {"m1", "m3"}) finish(name);
  add("m5");
  add("m6");
  pass(10s);
  CHECK(running() == 0);
  add_nodes({"n4"});
  settle();
  CHECK(running() == 3);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: Spark and Ray live through a loss, unless troupe/disruption says otherwise") {
  std::string patch = R"({"metadata": {"labels": {"spark-role": "executor"}}})";
  int rivals = 1;
  SUBCASE("Spark") {}
  SUBCASE("Ray") { patch = R"({"metadata": {"labels": {"ray.io/cluster": "c"}}})"; }
  SUBCASE("pod") { patch = R"({"metadata": {"annotations": {"troupe/disruption": "pod"}}})"; }
  SUBCASE("gang") {
    patch = R"({"metadata": {"labels": {"spark-role": "executor"}, "annotations": {"troupe/disruption": "gang"}}})";
    rivals = 0;
  }
  add_nodes({"n1", "n2", "n3"});
  for (const char* name : {"m1", "m2", "m3"}) add(name, patch);
  settle();
  add_rival();
  lose("m2");
  pass(5s);
  CHECK(running("rival") == rivals);
}

}  // namespace
}  // namespace troupe::kube
