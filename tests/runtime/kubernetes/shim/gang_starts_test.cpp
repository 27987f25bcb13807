// A gang starts whole in every run.
#include "tests/runtime/kubernetes/shim/life_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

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

TEST_CASE_FIXTURE(LifeRig, "gang: a late member gives up a placeholder that overfills its node, and takes another") {
  declared = Declared::InPartialQueue;
  api.put_node("n1", 3);
  add("m1");
  pass(5s);
  REQUIRE(running() == 1);
  api.put_node("n1", 2);
  add("m2");
  pass(2s);
  CHECK(running() == 2);
  CHECK(placeholders().empty());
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
