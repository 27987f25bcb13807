// What an application keeps across a restart. Most tests play a story once undisturbed, and then again for each of its
// steps with a restart after that step. Every run must show the same.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

using Story = std::vector<std::function<void(Rig&)>>;

constexpr const char* without_id = R"({"metadata": {"labels": {"applicationId": null}}})";
constexpr const char* limited_a = "[{name: a, submitacl: '*', resources: {max: {vcore: 2}}}]";

std::string with_annotations(const std::string& members) {
  return R"({"metadata": {"annotations": {)" + members + "}}}";
}

void create_several(Rig& rig, FakePod pod, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    pod.name = name;
    rig.api.create(pod);
  }
}

std::string running_pods(const Rig& rig) {
  std::vector<std::string> names;
  for (const auto& [name, pod] : rig.api.pods) {
    if (!pod.node.empty() && !pod.finished() && !pod.terminating && !pod.placeholder()) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, " "));
}

// The pods that run, whom each pod is charged to, and the terms of each application that has a pod.
std::string state_of_all(Rig& rig) {
  std::string state = running_pods(rig);
  for (const auto& [name, pod] : rig.api.pods) {
    if (!pod.placeholder()) state += fmt::format("\n{} {}: {}", name, pod.phase, rig.charged_to(name));
  }
  std::vector<std::string> terms;
  for (const auto& each : rig.core.query({.partition = "default", .applications = {true}}).applications) {
    if (each->allocations.empty() && each->asks.empty()) continue;
    const ApplicationSpec& spec = *each->spec;
    const auto is_originator = [](const auto& one) { return one.allocation.ask->originator; };
    const auto originator = std::ranges::find_if(each->allocations, is_originator);
    terms.push_back(fmt::format("\n{}: groups {}, since {}, limit {}, topology {}, gang {}, hard {}, originator {}",
                                spec.name, fmt::join(spec.user.groups, ","), unix_nanos(each->since),
                                spec.max_runtime.count(), spec.topology, to_string(spec.gang), spec.hard,
                                originator == each->allocations.end() ? "" : pod_name_of(*originator->allocation.ask)));
  }
  std::ranges::sort(terms);
  return state + fmt::to_string(fmt::join(terms, ""));
}

// Returns the pods that run at the end.
std::string play_with_restarts(const Story& story) {
  std::vector<std::string> undisturbed;
  std::string running;
  for (std::size_t restart_after = 0; restart_after <= story.size(); ++restart_after) {
    CAPTURE(restart_after);
    Rig rig(restart_after + 1);
    rig.api.put(Kind::Namespace, "other");
    for (std::size_t step = 1; step <= story.size(); ++step) {
      CAPTURE(step);
      story[step - 1](rig);
      rig.pass(4s);
      if (step == restart_after) rig.restart();
      rig.pass(4s);
      if (restart_after == 0) undisturbed.push_back(state_of_all(rig));
      CHECK(state_of_all(rig) == undisturbed[step - 1]);
      CHECK(rig.faults() == "");
    }
    running = running_pods(rig);
  }
  return running;
}

TEST_CASE("restart: a job stays in the queue that admitted it, under that queue's quota") {
  std::string queues;
  std::string rules = "[{name: provided}]";
  std::string running = "p3 p4";
  SUBCASE("the queue is renamed") { queues = "[{name: b, submitacl: '*'}]"; }
  SUBCASE("its ACL is tightened") { queues = "[{name: a, submitacl: cy, resources: {max: {vcore: 2}}}]"; }
  SUBCASE("its ACL and its quota are tightened") {
    queues = "[{name: a, submitacl: cy, resources: {max: {vcore: 1}}}]";
    running = "p3";
  }
  SUBCASE("the rules give another queue") {
    queues = "[{name: a, resources: {max: {vcore: 2}}}, {name: b, submitacl: '*'}]";
    rules = "[{name: fixed, value: root.b}]";
  }
  SUBCASE("the queue becomes a parent") {
    queues = "[{name: a, submitacl: '*', queues: [{name: child}]}]";
    running = "p2";
  }
  for (const char* extra : {"", without_id}) {
    Story story{
        [&](Rig& rig) {
          rig.reload(limited_a);
          rig.api.put_node("n1", 8);
          create_several(rig, {.extra = extra}, {"p1", "p2", "p3", "p4", "p5"});
        },
        [&](Rig& rig) { rig.reload(queues, rules); },
        [](Rig& rig) { rig.finish("p1"); },
    };
    if (running != "p2") story.emplace_back([](Rig& rig) { rig.finish("p2"); });
    CHECK(play_with_restarts(story) == running);
  }
}

TEST_CASE("restart: the later pods of a job are bound by the quota of its dropped parent queue") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload("[{name: t, submitacl: '*', resources: {max: {vcore: 3}}, queues: [{name: x}, {name: y}]}]");
              rig.api.put_node("n1", 8);
              rig.api.create({.name = "x1", .application = "x", .queue = "root.t.x"});
              rig.api.create({.name = "y1", .application = "y", .queue = "root.t.y"});
            },
            [](Rig& rig) { rig.reload(limited_a); },
            [](Rig& rig) { rig.api.create({.name = "x2", .application = "x", .queue = "root.t.x"}); },
            [](Rig& rig) { rig.api.create({.name = "y2", .application = "y", .queue = "root.t.y"}); },
            [](Rig& rig) { rig.api.create({.name = "new", .application = "new", .queue = "root.t.y"}); },
            [](Rig& rig) { rig.finish("x1"); },
        }) == "x2 y1 y2");
}

TEST_CASE("restart: a waiting pod without an ID stays with its job, and a new one is judged anew") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload(limited_a);
              rig.api.put_node("n1", 8);
              create_several(rig, {.extra = without_id}, {"p1", "p2"});
            },
            [](Rig& rig) { create_several(rig, {.extra = without_id}, {"waiting"}); },
            [](Rig& rig) { rig.reload("[{name: a, submitacl: cy, resources: {max: {vcore: 2}}}]"); },
            [](Rig& rig) { create_several(rig, {.extra = without_id}, {"new"}); },
            [](Rig& rig) { rig.finish("p1"); },
        }) == "p2 waiting");
}

TEST_CASE("restart: a dynamic queue keeps the quota of its template or its namespace") {
  std::string first = "[{name: root, submitacl: '*', childtemplate: {resources: {max: {vcore: 2}}}}]";
  std::string annotations;
  SUBCASE("its template") {}
  SUBCASE("its namespace") {
    first = "[{name: root, submitacl: '*'}]";
    annotations = R"("yunikorn.apache.org/namespace.max.cpu": "2")";
  }
  CHECK(play_with_restarts({
            [&](Rig& rig) {
              rig.reload(first, "[{name: tag, value: namespace, create: true}]");
              rig.api.put(Kind::Namespace, "ns", with_annotations(annotations));
              rig.api.put_node("n1", 8);
              create_several(rig, {}, {"p1", "p2", "p3", "p4"});
            },
            [](Rig& rig) { rig.api.put(Kind::Namespace, "ns"); },
            [](Rig& rig) { rig.reload(limited_a); },
            [](Rig& rig) { rig.finish("p1"); },
        }) == "p2 p3");
}

TEST_CASE("restart: a job that no rule places stays in root.default") {
  for (const char* node : {"", "n1"}) {
    CHECK(play_with_restarts({[&](Rig& rig) {
            rig.reload("[{name: default, submitacl: '*', resources: {max: {vcore: 2}}}]");
            rig.api.put_node("n1", 8);
            rig.api.create({.name = "p1", .queue = "", .node = node});
            create_several(rig, {.queue = ""}, {"p2", "p3"});
          }}) == "p1 p2");
  }
}

TEST_CASE("restart: executors are charged to their driver, whatever becomes of it") {
  const std::string terms = with_annotations(
      R"("troupe/maxRuntime": "1h", "yunikorn.apache.org/user.info": "{\"user\": \"ann\", \"groups\": [\"ml\"]}")");
  FakePod driver{.name = "z-driver", .extra = terms};
  SUBCASE("a plain driver") {}
  SUBCASE("a driver that defines the gang") {
    driver.gang = 1;
    driver.policy = "gangSchedulingStyle=Hard";
  }
  CHECK(play_with_restarts({
            [&](Rig& rig) {
              rig.reload("[{name: a, submitacl: ann, resources: {max: {vcore: 3}}}, {name: b, submitacl: '*'}]");
              rig.api.put_node("n1", 8);
              rig.api.create(driver);
              create_several(rig, {.queue = "root.b", .user = "spark"}, {"e1", "e2", "e3", "e4"});
            },
            [](Rig& rig) { rig.finish("z-driver"); },
            [](Rig& rig) { rig.api.delete_pod("z-driver"); },
            [](Rig& rig) { rig.finish("e1"); },
        }) == "e2 e3 e4");
}

TEST_CASE("restart: a job keeps its place in line after its first pods have ended") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload(limited_a);
              rig.api.put_node("n1", 8);
              rig.api.create({.name = "old1", .application = "old"});
            },
            [](Rig& rig) { rig.api.create({.name = "young1", .application = "young"}); },
            [](Rig& rig) { create_several(rig, {.application = "young"}, {"young2"}); },
            [](Rig& rig) { create_several(rig, {.application = "old"}, {"old2", "old3"}); },
            [](Rig& rig) { rig.finish("old1"); },
            [](Rig& rig) { rig.finish("young1"); },
        }) == "old2 old3");
}

TEST_CASE("restart: a job whose only pods left are waiting stays in its queue") {
  for (const char* extra : {"", without_id}) {
    CHECK(play_with_restarts({
              [&](Rig& rig) {
                rig.reload(limited_a);
                rig.api.put_node("n1", 1);
                create_several(rig, {.extra = extra}, {"p1"});
              },
              [&](Rig& rig) { create_several(rig, {.cpu = 2, .extra = extra}, {"p2", "p3"}); },
              [](Rig& rig) { rig.reload("[{name: b, submitacl: '*'}]"); },
              [](Rig& rig) { rig.finish("p1"); },
              [](Rig& rig) { rig.api.put_node("n1", 8); },
          }) == "p2");
  }
}

TEST_CASE("restart: a later run takes nothing from the finished pods of an earlier one") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload(limited_a);
              rig.api.put_node("n1", 1);
              create_several(rig, {}, {"earlier"});
            },
            [](Rig& rig) { rig.finish("earlier"); },
            [](Rig& rig) { rig.reload("[{name: b, submitacl: '*'}]", "[{name: fixed, value: root.b}]"); },
            [](Rig& rig) { create_several(rig, {.cpu = 2}, {"p1", "p2"}); },
            [](Rig& rig) { rig.api.put_node("n1", 8); },
        }) == "p1 p2");
}

TEST_CASE("restart: an application keeps its name, and a relabelled pod its application") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload("[{name: a, submitacl: '*', resources: {max: {vcore: 2}}}, {name: b, submitacl: '*'}]");
              rig.api.put_node("n1", 8);
              rig.api.create({.name = "stranger", .queue = "root.b", .ns = "other"});
            },
            [](Rig& rig) { create_several(rig, {}, {"p1", "p2", "p3"}); },
            [](Rig& rig) { rig.finish("stranger"); },
            [](Rig& rig) {
              FakePod& pod = rig.api.pods.at("p1");
              std::tie(pod.application, pod.queue) = std::pair("elsewhere", "root.b");
              rig.api.changed("p1");
            },
            [](Rig& rig) { rig.api.create({.name = "p4"}); },
        }) == "p1 p2");
}

TEST_CASE("restart: a job keeps the group that it is charged to") {
  const std::string user =
      with_annotations(R"("yunikorn.apache.org/user.info": "{\"user\": \"ann\", \"groups\": [\"ml\", \"all\"]}")");
  const std::string narrow = "{groups: [ml], maxresources: {vcore: 1}}";
  const auto queues = [](const std::string& limits) { return "[{name: a, submitacl: '*', limits: [" + limits + "]}]"; };
  CHECK(play_with_restarts({
            [&](Rig& rig) {
              rig.reload(queues(narrow));
              rig.api.put_node("n1", 8);
              create_several(rig, {.extra = user}, {"p1", "p2"});
            },
            [&](Rig& rig) { rig.reload(queues("{groups: [all], maxresources: {vcore: 8}}, " + narrow)); },
        }) == "p1");
}

TEST_CASE("restart: a gang that has only placeholders on nodes stays in its queue") {
  CHECK(play_with_restarts({
            [](Rig& rig) {
              rig.reload(limited_a);
              rig.api.put_node("n1", 1);
              create_several(rig, {.gang = 2}, {"p1", "p2", "p3"});
            },
            [](Rig& rig) { rig.reload("[{name: b, submitacl: '*'}]"); },
            [](Rig& rig) { rig.api.put_node("n1", 8); },
        }) == "p1 p2");
}

TEST_CASE("restart: the later members of a gang without an ID join it in its dropped queue") {
  const std::string member = R"({"metadata": {"labels": {"applicationId": null},
      "annotations": {"troupe/minMembers": "1"}, "ownerReferences": [{"controller": true, "name": "j", "uid": "j1"}]}})";
  CHECK(play_with_restarts({
            [&](Rig& rig) {
              rig.reload(limited_a);
              rig.api.put_node("n1", 8);
              create_several(rig, {.extra = member}, {"p1", "p2"});
            },
            [](Rig& rig) { rig.reload("[{name: b, submitacl: '*'}]"); },
            [&](Rig& rig) { create_several(rig, {.extra = member}, {"p3", "p4"}); },
            [](Rig& rig) { rig.finish("p1"); },
        }) == "p2 p3");
}

TEST_CASE("restart: a backfilled job is stopped at its limit, counted from its first start") {
  const auto limit = [](const char* time) {
    return with_annotations(fmt::format(R"("troupe/maxRuntime": "{}")", time));
  };
  Story story{
      [&](Rig& rig) {
        rig.reload("[{name: a, submitacl: '*', properties: {gang.placement: whole, backfill: enabled}}]");
        rig.api.put_node("n1", 3);
        rig.api.create({.name = "long", .application = "long", .extra = limit("1h")});
      },
      [](Rig& rig) { create_several(rig, {.application = "gang", .gang = 3}, {"g1", "g2", "g3"}); },
      [&](Rig& rig) { rig.api.create({.name = "short1", .application = "short", .extra = limit("38s")}); },
      [](Rig& rig) { rig.api.create({.name = "short2", .application = "short"}); },
      [](Rig& rig) { rig.finish("short1"); },
      [](Rig& rig) { rig.finish("long"); },
  };
  CHECK(play_with_restarts(story) == "short2");
  story.emplace_back([](Rig& /*rig*/) {});
  CHECK(play_with_restarts(story) == "");
}

TEST_CASE_FIXTURE(Rig, "restart: without a record, a job whose queue is gone keeps running, and gets no more") {
  reload(limited_a);
  api.put_node("n1", 8);
  create_several(*this, {}, {"p1", "p2", "p3", "p4"});
  pass(4s);
  SUBCASE("bound by an earlier release") { api.pods.at("p1").record = api.pods.at("p2").record = ""; }
  SUBCASE("with each other's records") { std::swap(api.pods.at("p1").record, api.pods.at("p2").record); }
  SUBCASE("with damaged records") {
    for (const char* name : {"p1", "p2"}) api.pods.at(name).record.pop_back();
  }
  reload("[{name: b, submitacl: '*'}]");
  restart();
  pass(4s);
  CHECK(charged_to("p1") == "app in root.@recovery@ as nobody");
  CHECK(running_pods(*this) == "p1 p2");
  CHECK(api.pods.at("p3").phase == "Pending");
  CHECK(count("event p3 ApplicationRejected") == 1);
  reload("[{name: a, submitacl: '*', resources: {max: {vcore: 1}}}]");
  pass(4s);
  CHECK(running_pods(*this) == "p1 p2 p3");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "restart: placeholders without a record lead no gang past the placement rules") {
  reload(limited_a);
  api.put_node("n1", 1);
  create_several(*this, {.gang = 2}, {"p1", "p2", "p3"});
  pass(4s);
  for (const std::string& name : placeholders()) api.pods.at(name).record = "";
  reload("[{name: b, submitacl: '*'}]");
  api.put_node("n1", 8);
  restart();
  pass(60s);
  CHECK(running_pods(*this) == "");
  CHECK(placeholders().empty());
  CHECK(count("event p1 ApplicationRejected") == 1);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(Rig, "restart: pods with and without a record share their application") {
  reload(limited_a);
  api.put_node("n1", 8);
  api.create({.name = "earlier", .node = "n1"});
  create_several(*this, {}, {"p1", "p2"});
  pass(4s);
  reload("[{name: b, submitacl: '*'}]");
  restart();
  pass(4s);
  CHECK(charged_to("earlier") == "app in root.a as nobody");
  CHECK(running_pods(*this) == "earlier p1");
}

}  // namespace
}  // namespace troupe::kube
