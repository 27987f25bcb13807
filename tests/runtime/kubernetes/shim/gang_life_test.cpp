// A gang starts whole in every run, and is repaired when it loses a member.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

enum class Declared : std::uint8_t { ByMinMembers, InWholeQueue, InPartialQueue };

// A gang of three, whose members take a node of one CPU each.
struct LifeRig : Rig {
  LifeRig() {
    reload(R"([{name: a, submitacl: '*'}, {name: other, submitacl: '*'},
               {name: whole, submitacl: '*', properties: {gang.placement: whole}},
               {name: capped, submitacl: '*', resources: {max: {vcore: 3}}}])");
  }

  void each_way() {
    SUBCASE("troupe/minMembers") { declared = Declared::ByMinMembers; }
    SUBCASE("task groups in a whole queue") { declared = Declared::InWholeQueue; }
    SUBCASE("task groups in a partial queue") { declared = Declared::InPartialQueue; }
  }
  void add_nodes(std::initializer_list<const char*> names) {
    for (const char* name : names)
      api.put_node(name, 1, fmt::format(R"({{"metadata": {{"labels": {{"name": "{}"}}}}}})", name));
  }
  void add(const std::string& name, const std::string& patch = "{}") {
    nlohmann::json extra = nlohmann::json::parse(patch);
    if (!owner.empty())
      extra["metadata"]["ownerReferences"] = {{{"kind", "Job"}, {"uid", owner}, {"controller", true}}};
    if (declared == Declared::ByMinMembers) extra["metadata"]["annotations"]["troupe/minMembers"] = "3";
    api.create({.name = name,
                .queue = declared == Declared::InWholeQueue ? "root.whole" : queue,
                .gang = declared == Declared::ByMinMembers ? 0 : 3,
                .policy = "gangSchedulingStyle=" + style,
                .extra = extra.dump()});
  }
  void add_gang(const std::string& stem = "m") {
    for (const char* number : {"1", "2", "3"}) add(stem + number);
  }
  void run_gang() {
    add_nodes({"n1", "n2", "n3"});
    add_gang();
    pass(3s);
    REQUIRE(running() == 3);
  }
  void add_rival(const std::string& in = "root.other") {
    api.create({.name = "rival", .application = "rival", .queue = in});
  }
  void lose(const std::string& name) {
    api.delete_pod(name);
    if (api.pods.contains(name)) finish(name);
  }
  void lose_with_node(const std::string& name) {
    api.remove(Kind::Node, node_of(name));
    pass(1s);
    lose(name);
  }
  int running(const std::string& stem = "m") const {
    return static_cast<int>(std::ranges::count_if(api.pods, [&](const auto& each) {
      const FakePod& pod = each.second;
      return pod.name.starts_with(stem) && !pod.node.empty() && !pod.finished() && !pod.terminating;
    }));
  }
  std::optional<GangStrength> strength() {
    return core.query({.partition = "default", .applications = {true, {{"app"}}}}).applications.at(0)->gang;
  }
  void refuse(const std::string& path_end, int status) {
    intercept = [=](const Call& call) {
      return call.path.ends_with(path_end) ? std::optional(Answer{status, R"({"message": "exceeded quota"})"})
                                           : std::nullopt;
    };
  }

  Declared declared = Declared::ByMinMembers;
  std::string queue = "root.a";
  std::string style = "Hard";
  std::string owner = "job";
};

TEST_CASE_FIXTURE(LifeRig, "gang: members that exist are placed whole, with one write each, and all ask for nodes") {
  SUBCASE("troupe/minMembers") {}
  SUBCASE("task groups in a whole queue") { declared = Declared::InWholeQueue; }
  add_nodes({"n1", "n2"});
  add_gang();
  add("m4");
  pass(5s);
  CHECK(running() == 0);
  for (const char* name : {"m1", "m2", "m3"}) CHECK(condition_of(name) == "Unschedulable");
  add_nodes({"n3"});
  pass(1s);
  CHECK(running() == 3);
  CHECK(count("bind") + count("create") + count("delete") == 3);
  add_nodes({"n4"});
  pass(1s);
  CHECK(running() == 4);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: too few members wait, say so, and ask for no node") {
  add_nodes({"n1", "n2", "n3"});
  add("m1");
  add("m2");
  pass(5s);
  CHECK(running() == 0);
  CHECK(condition_of("m1") == "SchedulingSkipped");
  CHECK(api.pods.at("m1").message == "The gang needs 3 members, and has 2 so far.");
  add("m3");
  settle();
  CHECK(running() == 3);
}

TEST_CASE_FIXTURE(LifeRig, "gang: a whole queue makes placeholders only for members still to come") {
  declared = Declared::InWholeQueue;
  add_nodes({"n1", "n2"});
  add("m1");
  pass(5s);
  CHECK(placeholders().size() == 2);
  CHECK(count("bind") == 0);
  add("m2");
  pass(5s);
  CHECK(placeholders().size() == 1);
  add_nodes({"n3"});
  pass(1s);
  CHECK(running() == 2);
  add_rival();
  add("m3");
  pass(1s);
  CHECK(running() == 3);
  CHECK(count("create") == 2);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: no member starts while one cannot use the node that its task group would get") {
  each_way();
  add_nodes({"n1", "n2", "n3"});
  add("m1");
  add("m2");
  add("m3", R"({"spec": {"nodeSelector": {"name": "n4"}}})");
  pass(10s);
  CHECK(running() == 0);
  CHECK(condition_of("m3") == "Unschedulable");
  add_nodes({"n4"});
  pass(1s);
  CHECK(running() == 3);
  CHECK(placeholders().empty());
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: members leave a pickier one the node that it needs") {
  each_way();
  add_nodes({"n1", "n2", "n3"});
  add("m1");
  add("m2");
  add("m3", R"({"spec": {"nodeSelector": {"name": "n1"}}})");
  pass(5s);
  CHECK(running() == 3);
  CHECK(node_of("m3") == "n1");
}

TEST_CASE_FIXTURE(LifeRig, "gang: it holds nothing, and cannot time out, while some members are behind gates") {
  each_way();
  add_nodes({"n1", "n2"});
  add("m1");
  pass(2s);
  for (const char* name : {"m2", "m3"}) add(name, R"({"spec": {"schedulingGates": [{"name": "g"}]}})");
  pass(2s);
  add_nodes({"n3"});
  pass(1000s);
  CHECK(running() == 0);
  CHECK(placeholders().empty());
  CHECK(api.pods.at("m1").phase == "Pending");
  for (const char* name : {"m2", "m3"}) {
    nlohmann::json extra = nlohmann::json::parse(api.pods.at(name).extra);
    extra.erase("spec");
    api.pods.at(name).extra = extra.dump();
    api.changed(name);
  }
  pass(3s);
  CHECK(running() == 3);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LifeRig, "gang: a setting that is written so that it has no effect gets a warning") {
  std::string metadata;
  SUBCASE("misspelt") { metadata = R"({"annotations": {"troupe/minmembers": "3"}})"; }
  SUBCASE("as a label") { metadata = R"({"labels": {"troupe/minMembers": "3"}})"; }
  SUBCASE("a list with semicolons") { metadata = R"({"annotations": {"troupe/preferredTopology": "rack;zone"}})"; }
  SUBCASE("a style in lower case") {
    metadata = R"({"annotations": {"yunikorn.apache.org/schedulingPolicyParameters": "gangSchedulingStyle=hard"}})";
  }
  api.create({.name = "slip", .extra = R"({"metadata": )" + metadata + "}"});
  add("m1");
  settle();
  CHECK(count("event slip InvalidObject") == 1);
  CHECK(count("event m1 InvalidObject") == 0);
}

TEST_CASE_FIXTURE(LifeRig, "gang: members that are larger than their task group start together") {
  declared = Declared::InPartialQueue;
  for (const char* node : {"n1", "n2"}) api.put_node(node, 2);
  for (const char* name : {"m1", "m2", "m3"}) add(name, R"({"spec": {"overhead": {"cpu": "250m"}}})");
  pass(10s);
  CHECK(running() == 0);
  api.put_node("n3", 2);
  pass(1s);
  CHECK(running() == 3);
}

TEST_CASE_FIXTURE(LifeRig, "gang: no member starts while another waits for a claim that does not exist") {
  each_way();
  add_nodes({"n1", "n2", "n3"});
  add("m1");
  add("m2");
  add("m3", R"({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "missing"}}]}})");
  pass(30s);
  CHECK(running() == 0);
  CHECK(faults() == "");
}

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

TEST_CASE_FIXTURE(LifeRig, "gang: a second run under one ID is a gang too") {
  each_way();
  run_gang();
  for (const bool overlaps : {false, true}) {
    CAPTURE(overlaps);
    const std::string old = overlaps ? "x" : "m";
    const std::string fresh = overlaps ? "y" : "x";
    owner = fresh;
    if (overlaps) add_gang(fresh);
    settle();
    for (const char* number : {"1", "2", "3"}) api.delete_pod(old + number);
    settle();
    api.patch(Kind::Node, "n1", R"({"spec": {"unschedulable": true}})");
    for (const char* number : {"1", "2", "3"}) finish(old + number);
    if (!overlaps) add_gang(fresh);
    pass(10s);
    CHECK(running(fresh) == 0);
    api.patch(Kind::Node, "n1", R"({"spec": {"unschedulable": false}})");
    pass(3s);
    CHECK(running(fresh) == 3);
    CHECK(faults() == "");
  }
}

TEST_CASE_FIXTURE(LifeRig, "gang: succeeded pods count towards the minimum of their own job only") {
  each_way();
  run_gang();
  add_rival();
  finish("m1");
  settle();
  CHECK(running("rival") == 1);
  CHECK(strength() == GangStrength{3, 3});
  restart();
  settle();
  CHECK(strength() == GangStrength{3, 3});
  for (const char* name : {"m2", "m3"}) finish(name);
  pass(20s);
  add("m4");
  pass(3s);
  CHECK(running() == 1);
  finish("m4");
  owner = "next";
  add_gang("x");
  pass(10s);
  CHECK(running("x") == 0);
}

TEST_CASE_FIXTURE(LifeRig, "gang: refused placeholders are tried again, with the cause on the pods") {
  SUBCASE("in a partial queue") { declared = Declared::InPartialQueue; }
  SUBCASE("in a whole queue") { declared = Declared::InWholeQueue; }
  for (const int status : {403, 409}) {
    add_nodes({"n1", "n2", "n3"});
    refuse("/pods", status);
    if (!api.pods.contains("m1")) add("m1");
    pass(60s);
    CHECK(running() == 0);
    CHECK(api.pods.at("m1").message.find("exceeded quota") != std::string::npos);
  }
  intercept = nullptr;
  pass(8s);
  CHECK(running() == 1);
  CHECK(placeholders().size() == 2);
}

TEST_CASE_FIXTURE(LifeRig, "gang: if its placeholders are refused, only a Soft gang goes one by one") {
  declared = Declared::InPartialQueue;
  SUBCASE("Hard") {}
  SUBCASE("Soft") { style = "Soft"; }
  add_nodes({"n1", "n2"});
  refuse("/pods", 403);
  add_gang();
  pass(15s);
  CHECK(running() == (style == "Soft" ? 2 : 0));
  CHECK(count("event m1 GangSchedulingFailed") == (style == "Soft" ? 1 : 0));
  intercept = nullptr;
  restart();
  add_nodes({"n3"});
  settle();
  CHECK(running() == 3);
  CHECK(count("create") == 0);
}

TEST_CASE_FIXTURE(LifeRig, "gang: a member whose bind fails keeps its room, and the gang is given back if that lasts") {
  add_nodes({"n1", "n2", "n3"});
  refuse("/m2/binding", 403);
  add_gang();
  add_rival();
  pass(200s);
  CHECK(running() == 2);
  CHECK(running("rival") == 0);
  SUBCASE("completed") {
    intercept = nullptr;
    pass(40s);
    CHECK(running() == 3);
  }
  SUBCASE("given back") {
    pass(140s);
    CHECK(running() == 0);
  }
}

TEST_CASE("gang: one that was starting is completed first, after a kill at any write") {
  for (const Declared declared : {Declared::ByMinMembers, Declared::InWholeQueue, Declared::InPartialQueue}) {
    for (const std::string style : {"Hard", "Soft"}) {
      // Until its placeholders are bound, a gang in a partial queue competes with other work.
      for (int done = declared == Declared::InPartialQueue ? 6 : 1; done <= 12; ++done) {
        CAPTURE(static_cast<int>(declared));
        CAPTURE(style);
        CAPTURE(done);
        LifeRig rig;
        rig.declared = declared;
        rig.style = style;
        rig.add_nodes({"n1", "n2", "n3"});
        rig.add_gang();
        rig.settle([&] { return rig.count("create") + rig.count("bind") + rig.count("delete") == done; });
        rig.api.create(
            {.name = "rival", .application = "rival", .queue = "root.other", .extra = R"({"spec": {"priority": 9}})"});
        rig.restart();
        rig.pass(10s);
        CHECK(rig.running() == 3);
        CHECK(rig.faults() == "");
      }
    }
  }
}

}  // namespace
}  // namespace troupe::kube
