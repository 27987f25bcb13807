#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// One node with one CPU, on which the pod `blocker` runs.
struct ActRig : Rig {
  using enum Act::Kind;

  ActRig() {
    space = "ns";
    api.put_node("n1", 1);
    api.create({.name = "blocker", .application = "blocker", .node = "n1"});
    restart();
    settle();
  }

  static std::string owned_by(const std::string& uid) {
    return fmt::format(R"({{"metadata": {{"ownerReferences": [{{"kind": "Job", "uid": "{}", "controller": true}}]}}}})",
                       uid);
  }
  void add(FakePod pod) {
    api.create(std::move(pod));
    pass(3s);
  }
  std::string record_of(Act::Kind kind, const std::string& name, const char* by) {
    pass(1s);
    const PodPtr pod = store.value().pod(api.pods.at(name).uid);
    ActRecord record{{kind, by, core.now()}, pod->ns, pod->app_info->application};
    record.add(*pod);
    return write_act_record(record);
  }
  // As an operator's command does. It returns before the scheduler has seen it.
  void act(Act::Kind kind, const std::string& pod) {
    const std::string key = fmt::format("{}.{}", pod, name_of(kind));
    api.patch(Kind::Acts, "troupe-acts", nlohmann::json{{"data", {{key, record_of(kind, pod, "olga")}}}}.dump());
  }
  void act_as_member(Act::Kind kind, const std::string& pod) {
    api.pods.at(pod).act = record_of(kind, pod, "tim");
    api.changed(pod);
  }
  void end(const std::string& pod) {
    finish(pod);
    api.delete_pod(pod);
    pass(5s);
  }
  void go_on_or_restart() {
    SUBCASE("in one run") { pass(3s); }
    SUBCASE("across a restart") { restart(); }
    pass(3s);
  }
  std::size_t records() { return store.value().acts()->records.size(); }
};

TEST_CASE_FIXTURE(ActRig, "acts: a promoted application goes first, and a held one waits with a true condition") {
  for (const char* name : {"oldest", "middle", "newest"}) add({.name = name, .application = name});
  CHECK(condition_of("oldest") == "Unschedulable");
  act(Hold, "oldest");
  act(Promote, "newest");
  go_on_or_restart();
  CHECK(condition_of("oldest") == "SchedulingSkipped");
  CHECK(api.pods.at("oldest").message == "It is held by olga.");
  end("blocker");
  CHECK(node_of("newest") == "n1");
  end("newest");
  CHECK(node_of("middle") == "n1");
  end("middle");
  CHECK(node_of("oldest") == "");
  act(Release, "oldest");
  settle();
  CHECK(node_of("oldest") == "n1");
  CHECK(records() == 2);  // the hold is superseded
  end("oldest");
  pass(2min);
  CHECK(records() == 0);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(ActRig, "acts: a hold stays with a run whose pods have all been replaced") {
  add({.name = "first"});
  SUBCASE("an operator's") { act(Hold, "first"); }
  SUBCASE("a team member's") { act_as_member(Hold, "first"); }
  for (const auto& [before, next] : {std::pair{"first", "second"}, {"second", "third"}}) {
    add({.name = next});
    end(before);
  }
  restart();
  end("blocker");
  CHECK(node_of("third") == "");
  CHECK(api.pods.at("third").message.starts_with("It is held by "));
}

TEST_CASE_FIXTURE(ActRig, "acts: a controller's next pod is held too, though its last one has long gone") {
  add({.name = "first", .extra = owned_by("job-1")});
  act(Hold, "first");
  end("first");
  end("blocker");
  pass(5min);
  go_on_or_restart();
  add({.name = "second", .extra = owned_by("job-1")});
  CHECK(node_of("second") == "");
  end("second");
  add({.name = "of-the-next-job", .extra = owned_by("job-2")});
  CHECK(node_of("of-the-next-job") == "n1");
  pass(11min);
  CHECK(records() == 0);
}

TEST_CASE_FIXTURE(ActRig, "acts: a later run under the same ID inherits nothing, also while the last is still going") {
  api.put_node("n2", 2);
  add({.name = "old", .extra = owned_by("job-1")});
  SUBCASE("held, and deleted") {
    act(Hold, "old");
    api.delete_pod("old");
  }
  SUBCASE("cancelled") { act(Cancel, "old"); }
  settle();
  api.create({.name = "new", .extra = owned_by("job-2")});
  pass(3s);
  CHECK(node_of("new") == "n2");
  restart();
  api.put_node("n3", 1);
  add({.name = "newer", .extra = owned_by("job-2")});
  CHECK(node_of("newer") == "n3");
}

TEST_CASE_FIXTURE(ActRig, "acts: a stranger with the same ID, and even the same controller, inherits nothing") {
  api.put(Kind::Namespace, "other");
  add({.name = "mine", .extra = owned_by("job-1"), .user = "ann"});
  act(Hold, "mine");
  add({.name = "theirs", .extra = owned_by("job-1"), .ns = "other", .user = "eve"});
  go_on_or_restart();
  end("blocker");
  CHECK(node_of("mine") == "");
  CHECK(node_of("theirs") == "n1");
}

TEST_CASE_FIXTURE(ActRig, "acts: a pod's owner can neither promote nor lift an operator's hold") {
  for (const char* name : {"held", "older", "pushy"}) add({.name = name, .application = name});
  act(Hold, "held");
  act_as_member(Release, "held");
  api.pods.at("held").application = "renamed";
  api.changed("held");
  act_as_member(Promote, "pushy");
  go_on_or_restart();
  end("blocker");
  CHECK(node_of("older") == "n1");
}

TEST_CASE_FIXTURE(ActRig, "acts: a team member's hold is lifted by a member, or by an operator") {
  add({.name = "mine"});
  act_as_member(Hold, "mine");
  end("blocker");
  CHECK(api.pods.at("mine").message == "It is held by tim (in its namespace).");
  SUBCASE("a member") { act_as_member(Release, "mine"); }
  SUBCASE("an operator") { act(Release, "mine"); }
  restart();
  settle();
  CHECK(node_of("mine") == "n1");
}

TEST_CASE_FIXTURE(ActRig, "acts: deleting the ConfigMap lifts its holds, and it comes back") {
  add({.name = "mine"});
  act(Hold, "mine");
  end("blocker");
  api.remove(Kind::Acts, "troupe-acts");
  pass(1s);
  CHECK(node_of("mine") == "n1");
  CHECK(records() == 0);
}

TEST_CASE_FIXTURE(ActRig, "acts: a held gang gives up its placeholders' room, and does not time out") {
  std::string style;
  SUBCASE("Hard") { style = "Hard"; }
  SUBCASE("Soft") { style = "Soft"; }
  end("blocker");
  for (const char* name : {"a", "b"})
    add({.name = name, .gang = 2, .policy = "placeholderTimeoutInSeconds=60 gangSchedulingStyle=" + style});
  REQUIRE(count("bind tg-") == 1);
  act(Hold, "a");
  add({.name = "other", .application = "other"});
  CHECK(node_of("other") == "n1");
  for (const ApplicationViewPtr& each : core.query({.partition = "default", .applications = {true}}).applications) {
    for (const auto& [group, counts] : each->placeholders) CHECK(counts.timed_out() == 0);
  }
  api.put_node("n2", 2);
  pass(5min);
  restart();
  pass(5min);
  CHECK(count("bind tg-") == 1);
  CHECK(api.pods.at("a").message.ends_with("It is held by olga."));
  for (const std::string& name : placeholders()) CHECK(condition_of(name) == "SchedulingSkipped");
  act(Release, "a");
  pass(5s);
  CHECK(node_of("a") + node_of("b") == "n2n2");
  CHECK(count("event a GangSchedulingFailed") == 0);
  CHECK(faults() == "");
}

TEST_CASE("acts: a hold at any moment of a gang's start leaves it whole, or not started") {
  const auto changes = [](const Rig& rig) { return rig.count("create") + rig.count("bind") + rig.count("delete"); };
  for (int moment = 0; moment < 18; ++moment) {
    CAPTURE(moment);
    ActRig rig;
    rig.api.put_node("n2", 2);
    for (const char* name : {"a", "b"})
      rig.api.create({.name = name, .gang = 2, .policy = "placeholderTimeoutInSeconds=60 gangSchedulingStyle=Soft"});
    rig.settle([&] { return changes(rig) == moment / 2; });
    const ActRecord hold{{Act::Kind::Hold, "olga", rig.core.now()}, "ns", "app", {rig.api.pods.at("a").uid}};
    rig.api.patch(Kind::Acts, "troupe-acts", nlohmann::json{{"data", {{"a.hold", write_act_record(hold)}}}}.dump());
    if (moment % 2 == 1) rig.restart();
    rig.pass(3min);
    CHECK(rig.node_of("a") == rig.node_of("b"));
    for (const std::string& name : rig.placeholders()) CHECK(rig.node_of(name) == "");
    rig.act(Act::Kind::Release, "a");
    rig.pass(10s);
    CHECK(rig.node_of("a") + rig.node_of("b") == "n2n2");
    CHECK(rig.count("event a GangSchedulingFailed") == 0);
    CHECK(rig.faults() == "");
  }
}

TEST_CASE_FIXTURE(ActRig, "acts: a held gang that runs still gets its late members and replacements, but no more") {
  api.put_node("n2", 5);
  add({.name = "driver", .gang = 2, .policy = "gangSchedulingStyle=Hard"});
  REQUIRE(node_of("driver") == "n2");
  act(Hold, "driver");
  go_on_or_restart();
  add({.name = "late", .gang = 2, .policy = "gangSchedulingStyle=Hard"});
  CHECK(node_of("late") == "n2");
  api.pods.at("late").phase = "Failed";
  api.changed("late");
  for (const char* name : {"replacement", "extra"})
    add({.name = name, .gang = 2, .policy = "gangSchedulingStyle=Hard"});
  CHECK(node_of("replacement") == "n2");
  CHECK(node_of("extra") == "");
  CHECK(faults() == "");
}

}  // namespace
}  // namespace troupe::kube
