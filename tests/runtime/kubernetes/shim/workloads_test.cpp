#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/runtime/kubernetes/objects/sketch.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

std::string controlled_by(const std::string& name, const std::string& uid) {
  return fmt::format("'ownerReferences':[{{'kind':'Job','name':'{}','uid':'{}','controller':true}}]", name, uid);
}

struct WorkloadRig : Rig {
  WorkloadRig() { api.put_node("n1", 20); }

  // `metadata` is members of a sketch.
  void add_member(FakePod pod, const std::string& metadata = "", int minimum = 2) {
    if (pod.application == "app") pod.application = autogen_id;
    pod.extra = expanded(fmt::format("{{'metadata':{{{}'annotations':{{'troupe/minMembers':'{}'}}}}}}",
                                     metadata.empty() ? "" : metadata + ",", minimum));
    api.create(std::move(pod));
    settle();
  }
  std::string application_of(const std::string& pod) {
    const std::string charge = charged_to(pod);
    return charge.substr(0, charge.find(' '));
  }
};

}  // namespace

TEST_CASE_FIXTURE(WorkloadRig, "workloads: a Job's members are one application, whichever generated ID they have") {
  api.create({.name = "plain",
              .application = autogen_id,
              .extra = expanded("{'metadata':{" + controlled_by("train", "1") + "}}")});
  add_member({.name = "a"}, controlled_by("train", "1"), 3);
  add_member({.name = "b", .application = "ns-uniqueautogen"}, controlled_by("train", "1"), 3);
  CHECK(node_of("a") == "");
  add_member({.name = "c", .queue = "a"}, controlled_by("train", "1") + ",'labels':{'applicationId':null}", 3);
  add_member({.name = "named", .application = "own"}, controlled_by("train", "1"));
  for (const char* pod : {"a", "b", "c"}) {
    CHECK(application_of(pod) == "train");
    CHECK(node_of(pod) == "n1");
  }
  CHECK(application_of("plain") == autogen_id);
  CHECK(application_of("named") == "own");
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: a name alone never joins another's gang") {
  api.put(Kind::Namespace, "other");
  add_member({.name = "first"}, controlled_by("train", "1"));
  add_member({.name = "again"}, controlled_by("train", "2"));
  add_member({.name = "bob", .user = "bob"}, controlled_by("train", "1"));
  add_member({.name = "queued", .queue = "root.owner"}, controlled_by("train", "1"));
  add_member({.name = "far", .ns = "other"}, controlled_by("train", "1"));
  add_member({.name = "named", .application = "train"});
  CHECK(count("bind ") == 0);
  CHECK(charged_to("first") == "train in root.a as nobody");
  CHECK(charged_to("again") == "train@ns in root.a as nobody");
  CHECK(charged_to("bob") == "train@ns@2 in root.a as bob");
  CHECK(charged_to("queued") == "train@ns@3 in root.owner as nobody");
  CHECK(charged_to("far") == "train@other in root.a as nobody");
  CHECK(charged_to("named") == "train@ns@4 in root.a as nobody");
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: a LeaderWorkerSet's group and a JobSet's attempt span their controllers") {
  const auto in_group = [](const std::string& index, const std::string& controller) {
    return controlled_by(controller, controller) +
           absl::StrReplaceAll(",'labels':{'L/name':'serve','L/group-index':'#','L/group-key':'k#'}",
                               {{"L/", "leaderworkerset.sigs.k8s.io/"}, {"#", index}});
  };
  const auto in_set = [](const std::string& attempt, const std::string& controller) {
    return controlled_by(controller, controller) +
           absl::StrReplaceAll(",'labels':{'J/jobset-name':'set','J/jobset-uid':'u','J/restart-attempt':'#'}",
                               {{"J/", "jobset.sigs.k8s.io/"}, {"#", attempt}});
  };
  add_member({.name = "leader-0"}, in_group("0", "leaders"));
  add_member({.name = "leader-1"}, in_group("1", "leaders"));
  add_member({.name = "worker-1"}, in_group("1", "workers"));
  add_member({.name = "driver"}, in_set("0", "drivers"));
  add_member({.name = "trainer"}, in_set("0", "trainers"));
  add_member({.name = "restarted"}, in_set("1", "drivers"));
  CHECK(application_of("leader-0") == "serve-0");
  CHECK(application_of("leader-1") == "serve-1");
  CHECK(application_of("worker-1") == "serve-1");
  CHECK(application_of("trainer") == "set");
  CHECK(application_of("restarted") == "set@ns");
  CHECK(count("bind ") == 4);
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: bare pods are grouped by what they declare") {
  add_member({.name = "a"});
  add_member({.name = "of-three"}, "", 3);
  add_member({.name = "b"});
  CHECK(application_of("b") == "ns-gang-of-2");
  CHECK(application_of("of-three") == "ns-gang-of-3");
  CHECK(count("bind ") == 2);
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: a reload that changes the queue of new pods does not split a gang") {
  add_member({.name = "a"}, controlled_by("train", "1"));
  reload("[{name: a, submitacl: '*'}, {name: b, submitacl: '*'}]", "[{name: fixed, value: root.b}]");
  add_member({.name = "b"}, controlled_by("train", "1"));
  CHECK(charged_to("b") == "train in root.a as nobody");
  CHECK(count("bind ") == 2);
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: after a restart, a new member finds its own run of two with one name") {
  for (const std::string run : {"1", "2"}) {
    add_member({.name = "a" + run}, controlled_by("train", run));
    add_member({.name = "b" + run}, controlled_by("train", run));
  }
  restart();
  add_member({.name = "c2"}, controlled_by("train", "2"));
  add_member({.name = "c1", .queue = "a"}, controlled_by("train", "1"));
  add_member({.name = "a3"}, controlled_by("train", "3"));
  CHECK(application_of("c1") == "train");
  CHECK(application_of("c2") == "train@ns");
  CHECK(application_of("a3") == "train@ns@2");
  CHECK(count("bind ") == 6);
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: task groups without an ID get their gang, and keep it over a restart") {
  api.create({.name = "plain", .application = autogen_id});
  api.create({.name = "driver", .application = autogen_id, .gang = 3});
  api.create({.name = "large", .application = autogen_id, .queue = "root.owner", .gang = 30});
  pass(3s);
  CHECK(application_of("driver").starts_with("ns-gang"));
  CHECK(node_of("large") == "");
  CHECK(count("create ") == 33);
  restart();
  pass(3s);
  CHECK(count("create ") == 33);
}

TEST_CASE_FIXTURE(WorkloadRig, "workloads: a pod that names only a task group joins the bare pod that defined it") {
  api.create({.name = "driver", .application = autogen_id, .gang = 2});
  pass(3s);
  CHECK(placeholders().size() == 1);
  api.create({.name = "executor",
              .application = autogen_id,
              .extra = expanded("{'metadata':{'annotations':{'Y/task-group-name':'g'}," + controlled_by("driver", "1") +
                                "}}")});
  pass(3s);
  CHECK(application_of("executor") == "ns-gang");
  CHECK(placeholders().empty());
  CHECK(faults() == "");
}

}  // namespace troupe::kube
