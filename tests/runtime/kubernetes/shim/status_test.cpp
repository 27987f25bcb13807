// What autoscalers, other schedulers and users read in a waiting pod's status, and what we read in theirs.
#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/kubernetes/shim/status_writer.hpp"
#include "runtime/wording/remedy.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

struct StatusRig : Rig {
  bool says(const std::string& pod, const std::string& words) const {
    return api.pods.at(pod).message.find(words) != std::string::npos;
  }
  std::string help_for(const std::string& application) {
    return remedy_for(core.query({.partition = "default", .explain = {application}}).explanations.at(0).reasons.at(0));
  }
  // U for Unschedulable, S for SchedulingSkipped and - for no condition.
  std::string conditions(std::initializer_list<const char*> pods) const {
    std::string letters;
    for (const char* pod : pods) letters += condition_of(pod).empty() ? '-' : condition_of(pod).front();
    return letters;
  }
};

TEST_CASE_FIXTURE(StatusRig, "shim: only as many applications ask for nodes as may run") {
  SUBCASE("by the queue's count") { reload("[{name: a, submitacl: '*', maxapplications: 2}]"); }
  SUBCASE("by the user's count") {
    reload("[{name: a, submitacl: '*', limits: [{users: ['*'], maxapplications: 2}]}]");
  }
  SUBCASE("by the queue's maximum") { reload("[{name: a, submitacl: '*', resources: {max: {vcore: 2}}}]"); }
  api.put_node("n1", 1);
  for (const char* name : {"p", "q", "r", "s"}) api.create({.name = name, .application = name});
  pass(3s);
  CHECK(conditions({"p", "q", "r", "s"}) == "-USS");
  restart();
  pass(3s);
  CHECK(count("mark") == 3);
  api.create({.name = "urgent", .application = "urgent", .extra = R"({"spec": {"priority": 9}})"});
  pass(3s);
  CHECK(conditions({"urgent", "q", "r"}) == "USS");
  api.delete_pod("urgent");
  pass(3s);
  CHECK(conditions({"q", "r"}) == "US");
}

TEST_CASE_FIXTURE(StatusRig, "shim: a member that cannot use its placeholder's node asks for another, at its quota") {
  api.put_node("n1", 1);
  api.create({.name = "p", .queue = "root.small", .gang = 1, .extra = R"({"spec": {"nodeSelector": {"gpu": "yes"}}})"});
  pass(3s);
  CHECK(condition_of("p") == "Unschedulable");
  api.put_node("n2", 1, R"({"metadata": {"labels": {"gpu": "yes"}}})");
  pass(1s);
  CHECK(node_of("p") == "n2");
}

TEST_CASE_FIXTURE(StatusRig, "shim: a pod that is tied to a full node asks for no other") {
  api.put_node("n1", 0, R"({"metadata": {"labels": {"kubernetes.io/hostname": "n1"}}})");
  api.create({.name = "tied", .extra = R"({"spec": {"nodeSelector": {"kubernetes.io/hostname": "n1"}}})"});
  api.create({.name = "homeless", .extra = R"({"spec": {"nodeSelector": {"kubernetes.io/hostname": "n2"}}})"});
  pass(3s);
  CHECK(conditions({"tied", "homeless"}) == "SU");
}

TEST_CASE_FIXTURE(StatusRig, "shim: a pod that must share a full node with a peer asks for no other") {
  const std::string affinity =
      R"({"spec": {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
      [{"labelSelector": {"matchLabels": {"applicationId": "app"}}, "topologyKey": "kubernetes.io/hostname"}]}}}})";
  api.put_node("n1", 0, R"({"metadata": {"labels": {"kubernetes.io/hostname": "n1"}}})");
  for (const char* name : {"first", "second"}) api.create({.name = name, .extra = affinity});
  pass(3s);
  CHECK(conditions({"first", "second"}) == "UU");
  api.put_node("n1", 1, R"({"metadata": {"labels": {"kubernetes.io/hostname": "n1"}}})");
  pass(3s);
  CHECK(conditions({"first", "second"}) == "-S");
  CHECK(help_for("app") == "Free 1 vcore on n1.");
}

TEST_CASE_FIXTURE(StatusRig, "shim: a pod that no ordinary node would take leaves its limits to the pods behind it") {
  SUBCASE("a count") { reload("[{name: a, submitacl: '*', maxapplications: 1}]"); }
  SUBCASE("a maximum") { reload("[{name: a, submitacl: '*', resources: {max: {vcore: 1}}}]"); }
  for (const char* node : {"n1", "n2"}) {
    api.put_node(node, 1, fmt::format(R"({{"metadata": {{"labels": {{"kubernetes.io/hostname": "{}"}}}}}})", node));
    api.create({.name = std::string("on-") + node, .application = "", .node = node});
  }
  api.create({.name = "tied",
              .application = "tied",
              .extra = R"({"spec": {"nodeSelector": {"kubernetes.io/hostname": "n2"}}})"});
  api.create({.name = "typo", .application = "typo", .extra = R"({"spec": {"nodeSelector": {"pool": "nosuch"}}})"});
  for (const char* name : {"p", "q"}) api.create({.name = name, .application = name});
  pass(1500ms);
  CHECK(conditions({"tied", "typo", "p", "q"}) == "SUUS");
  CHECK(help_for("tied") == "Free 1 vcore on n2.");
  CHECK(help_for("p").find("its limits") == std::string::npos);
  CHECK(help_for("q").find("raise its limits") != std::string::npos);
}

TEST_CASE_FIXTURE(StatusRig, "shim: every pod that has waited for three seconds says why") {
  api.put_node("n1", 1);
  FakePod pod{"p"};
  std::string words;
  SUBCASE("for its gang") {
    pod.gang = 2;
    words = "The gang has 1 of its 2 placeholders. A placeholder of its gang waits. ";
  }
  SUBCASE("for a claim") {
    pod.extra = R"({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}})";
    words = "data";
  }
  SUBCASE("for a quota") {
    api.put_node("n1", 2);
    pod = {.name = "p", .cpu = 2, .queue = "root.small"};
    words = "root.small";
  }
  SUBCASE("after a refused bind") {
    intercept = [](const Call& call) {
      return call.path.ends_with("/binding") ? std::optional(Answer{403}) : std::nullopt;
    };
    words = "Could not bind to n1";
  }
  SUBCASE("for a placeholder that does not go") {
    pod.gang = 1;
    intercept = [](const Call& call) {
      return call.method == Method::Delete ? std::optional(Answer{200}) : std::nullopt;
    };
    words = "placeholders";
  }
  api.create(pod);
  pass(3s);
  CHECK(condition_of("p") == "SchedulingSkipped");
  CHECK_MESSAGE(says("p", words), api.pods.at("p").message);
}

TEST_CASE_FIXTURE(StatusRig, "shim: a condition that the server refused is written later") {
  intercept = [](const Call& call) {
    return call.path.ends_with("/status") ? std::optional(Answer{400}) : std::nullopt;
  };
  api.create({"p"});
  pass(3s);
  CHECK(count("event p PodUnschedulable") == 0);
  intercept = nullptr;
  pass(StatusWriter::pause_after_refusal);
  CHECK(condition_of("p") == "Unschedulable");
}

TEST_CASE_FIXTURE(StatusRig, "shim: a gang that starts at once costs one write to a status") {
  api.put_node("n1", 2);
  for (const char* name : {"a", "b"}) api.create({.name = name, .gang = 2});
  pass(10s);
  CHECK(count("bind") == 4);
  CHECK(count("mark") == 1);
  CHECK(count("mark a Starting") == 1);
}

TEST_CASE_FIXTURE(StatusRig, "shim: the numbers in a condition stay current, at a bounded rate") {
  constexpr int pods = 3 * StatusWriter::refreshes_per_second;
  api.put_node("n1", 9);
  for (int index = 0; index < pods; ++index)
    api.create({.name = fmt::format("p{}", index), .cpu = 5, .queue = "root.small"});
  pass(3s);
  REQUIRE(count("mark") == pods);
  reload("[{name: small, submitacl: '*', resources: {max: {vcore: 4}}}]");
  pass(1s);
  CHECK(count("mark") == pods + StatusWriter::refreshes_per_second);
  pass(30s);
  CHECK(count("mark") == 2 * pods);
  CHECK_MESSAGE(says("p0", "is 4"), api.pods.at("p0").message);
  CHECK(count("event p0 FailedScheduling") == 1);
}

TEST_CASE_FIXTURE(StatusRig, "shim: a preemptor is nominated until its plan ends") {
  api.put_node("n1", 1);
  api.create({"victim"});
  settle();
  api.create({.name = "owner", .application = "owner", .queue = "root.owner"});
  pass(3s);
  CHECK(api.pods.at("owner").nominated == "n1");
  SUBCASE("the victim goes") { finish("victim"); }
  SUBCASE("another node comes") { api.put_node("n2", 1); }
  SUBCASE("the node goes") { api.remove(Kind::Node, "n1"); }
  pass(3s);
  CHECK(api.pods.at("owner").nominated == "");
}

TEST_CASE_FIXTURE(StatusRig,
                  "shim: the members and placeholders of a whole gang are nominated while its victims leave") {
  reload(R"([{name: a, submitacl: '*'}, {name: owner, submitacl: '*', resources: {guaranteed: {vcore: 2}},
             properties: {preemption.delay: 1s, gang.placement: whole}}])");
  for (const char* node : {"n1", "n2"}) api.put_node(node, 1);
  for (const char* name : {"v1", "v2"}) api.create({name});
  settle();
  api.create({.name = "member", .application = "gang", .queue = "root.owner", .gang = 2});
  pass(4s);
  std::set<std::string> nodes{api.pods.at("member").nominated};
  for (const std::string& name : placeholders()) nodes.insert(api.pods.at(name).nominated);
  CHECK(nodes == std::set<std::string>{"n1", "n2"});
}

TEST_CASE_FIXTURE(StatusRig, "shim: another scheduler's pod takes room on its nominated node") {
  api.put_node("n1", 1);
  api.create({"victim"});
  api.create({"next"});
  api.create({.name = "foreign", .application = ""});
  settle();
  api.pods.at("foreign").nominated = "n1";
  api.changed("foreign");
  settle();
  CHECK(faults() == "");
  finish("victim");
  pass(5s);
  restart();
  pass(5s);
  CHECK(node_of("next").empty());
  FakePod& foreign = api.pods.at("foreign");
  std::string node = "n1";
  SUBCASE("until the nomination ends") { foreign.nominated.clear(); }
  SUBCASE("until it is bound elsewhere") { foreign.node = "n2"; }
  SUBCASE("and keeps it once it is bound") { std::swap(foreign.node, node); }
  api.changed("foreign");
  settle();
  CHECK(node_of("next") == node);
  CHECK(faults() == "");
}

}  // namespace
}  // namespace troupe::kube
