#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/kubernetes/shim/gang_rules.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// One of the ways to declare the gang `train`. Both are sketches; the spec has N for the minimum.
struct Declaration {
  Kind kind;
  const char* spec;
  const char* pod;
  const char* application = "train";
};

constexpr Declaration of_plugins{Kind::PluginsPodGroup, "{'minMember':N}",
                                 "{'metadata':{'labels':{'scheduling.x-k8s.io/pod-group':'train'}}}"};
constexpr Declaration of_volcano{Kind::VolcanoPodGroup, "{'minMember':N}",
                                 "{'metadata':{'annotations':{'scheduling.k8s.io/group-name':'train'}}}"};
constexpr Declaration of_kubernetes{Kind::PodGroup, "{'schedulingPolicy':{'gang':{'minCount':N}}}",
                                    "{'spec':{'schedulingGroup':{'podGroupName':'train'}}}"};
constexpr Declaration of_workload{Kind::Workload, "{'podGroups':[{'name':'w','policy':{'gang':{'minCount':N}}}]}",
                                  "{'spec':{'workloadRef':{'name':'train','podGroup':'w'}}}", "train-w"};

struct GroupRig : Rig {
  void declare(int minimum) {
    api.put(way.kind, "train",
            expanded("{'spec':" + absl::StrReplaceAll(way.spec, {{"N", std::to_string(minimum)}}) + "}"));
  }
  void change(const std::string& sketch) { api.patch(way.kind, "train", expanded(sketch)); }
  void add(const std::string& name, const std::string& queue = "root.a", const std::string& sketch = "") {
    api.create({.name = name,
                .application = autogen_id,
                .queue = queue,
                .extra = expanded(sketch.empty() ? way.pod : sketch)});
  }
  void add_members(int count, const std::string& queue = "root.a") {
    for (int index = 0; index < count; ++index) add(fmt::format("m{}", index), queue);
  }
  void add_in_role(const std::string& name, const std::string& role) {
    add(name, "root.a",
        "{'metadata':{'annotations':{'scheduling.k8s.io/group-name':'train','volcano.sh/task-spec':'" + role + "'}}}");
  }
  void stand_in_for_volcano() {
    way = of_volcano;
    pod_options.scheduler_names = {{"yunikorn", "volcano"}};
    restart();
  }
  void set_phase(const std::string& pod, const std::string& phase) {
    api.pods.at(pod).phase = phase;
    api.changed(pod);
  }
  void find_api_absent() {
    store->pod_groups().begin_check(way.kind);
    store->pod_groups().note_absent(way.kind);
  }
  int bound() const { return count("bind "); }
  std::string phase() const { return api.read(way.kind, "train", "/status/phase"); }

  Declaration way = of_plugins;
};

}  // namespace

TEST_CASE("pod groups: pods wait for their PodGroup of any kind, and then start whole as one application") {
  for (const Declaration& way : {of_plugins, of_volcano, of_kubernetes, of_workload}) {
    CAPTURE(std::string(way.pod));
    GroupRig rig;
    rig.way = way;
    rig.api.put_node("n1", 2);
    rig.add_members(3);
    rig.pass(3s);
    CHECK(rig.condition_of("m0") == "SchedulingSkipped");
    check_mentions(rig.api.pods.at("m0").message, R"("train", which does not exist)");
    CHECK(rig.count("event m0 FailedScheduling") == 1);

    rig.declare(3);
    rig.pass(3s);
    CHECK(rig.bound() == 0);
    CHECK(rig.condition_of("m0") == "Unschedulable");
    rig.restart();
    rig.api.put_node("n2", 1);
    rig.pass(3s);
    CHECK(rig.bound() == 3);
    CHECK(rig.count("create ") == 0);
    CHECK(rig.charged_to("m2") == fmt::format("{} in root.a as nobody", way.application));
    CHECK(rig.faults() == "");
  }
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: a new minimum counts at once, and an unusable one is named") {
  api.put_node("n1", 2);
  declare(3);
  add_members(3);
  pass(3s);
  change("{'spec':{'minMember':-1}}");
  pass(3s);
  CHECK(bound() == 0);
  check_mentions(api.pods.at("m0").message, "minMember\" must be from 0 to 100000");
  change("{'spec':{'minMember':3}}");
  pass(3s);
  CHECK(bound() == 0);
  change("{'spec':{'minMember':2}}");
  pass(1s);
  CHECK(bound() == 2);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: waiting pods become a gang when they get a minimum, and cease to be one") {
  declare(0);
  add_members(3);
  pass(3s);
  change("{'spec':{'minMember':3}}");
  api.put_node("n1", 2);
  pass(3s);
  CHECK(bound() == 0);
  change("{'spec':{'minMember':0}}");
  pass(3s);
  CHECK(bound() == 2);
  change("{'spec':{'minMember':2}}");
  api.put_node("n2", 1);
  pass(3s);
  CHECK(bound() == 3);
  CHECK(count("delete ") == 0);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: pods keep their own ID, and are warned if another PodGroup has it") {
  api.put_node("n1", 4);
  declare(2);
  api.put(way.kind, "second");
  api.create({.name = "m0", .extra = expanded(way.pod)});
  pass(1s);
  CHECK(bound() == 0);
  api.create({.name = "m1", .extra = expanded(way.pod)});
  api.create({.name = "stray", .extra = expanded(absl::StrReplaceAll(way.pod, {{"train", "second"}}))});
  pass(1s);
  CHECK(node_of("m0") == "n1");
  CHECK(charged_to("m0") == "app in root.a as nobody");
  CHECK(count("event m1 GangScheduling") == 0);
  CHECK(count("event stray GangScheduling") == 1);
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: a running gang stays in its PodGroup's queue over a restart without it") {
  way = of_volcano;
  api.put_node("n1", 3);
  declare(2);
  change("{'spec':{'queue':'a'}}");
  add_members(2, "");
  pass(1s);
  api.remove(way.kind, "train");
  restart();
  pass(1s);
  CHECK(charged_to("m0") == "train in root.a as nobody");
  declare(2);
  change("{'spec':{'queue':'a'}}");
  add("m2", "");
  pass(1s);
  CHECK(node_of("m2") == "n1");
  CHECK(charged_to("m2") == "train in root.a as nobody");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: running pods outlive their PodGroup, and the others wait for it") {
  way = of_volcano;
  api.put_node("n1", 2);
  declare(2);
  change("{'spec':{'queue':'a'}}");
  add_members(3, "");
  pass(3s);
  api.remove(way.kind, "train");
  api.put_node("n2", 2);
  pass(3s);
  CHECK(bound() == 2);
  CHECK(count("delete ") == 0);
  CHECK(charged_to("m0") == "train in root.a as nobody");
  check_mentions(api.pods.at("m2").message, "which does not exist");

  declare(2);
  change("{'spec':{'queue':'small'}}");
  pass(3s);
  CHECK(node_of("m2") == "n2");
  CHECK(charged_to("m2") == "train in root.a as nobody");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: a pod runs by itself only after a fresh check has found the API absent") {
  api.put_node("n1", 4);
  find_api_absent();
  store->pod_groups().begin_check(way.kind);
  add("m0");
  pass(1s);
  store->pod_groups().note_absent(way.kind);
  pass(1s);
  CHECK(bound() == 0);
  CHECK(store->pod_groups().wants_check(way.kind));
  find_api_absent();
  pass(1s);
  CHECK(bound() == 1);
  CHECK(count("event m0 InvalidObject") == 1);
  CHECK(!store->pod_groups().wants_check(way.kind));

  store->pod_groups().note_unreadable(way.kind);
  add("m1");
  pass(3s);
  CHECK(bound() == 1);
  check_mentions(api.pods.at("m1").message, "cannot list podgroups.scheduling.x-k8s.io");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: Volcano's queue counts if the pod names none, unless it is `default`") {
  way = of_volcano;
  reload(
      "[{name: a, submitacl: '*'}, {name: b, submitacl: '*'}, {name: default, submitacl: '*'}, {name: ns, submitacl: "
      "'*'}]",
      "[{name: provided}, {name: tag, value: namespace}]");
  api.put_node("n1", 4);
  declare(1);
  std::string own;
  std::string expected = "root.b";
  change("{'spec':{'queue':'b'}}");
  SUBCASE("the PodGroup's") {}
  SUBCASE("the pod's") { own = expected = "root.a"; }
  SUBCASE("the placement rules'") {
    change("{'spec':{'queue':'default'}}");
    expected = "root.ns";
  }
  add("m0", own);
  pass(1s);
  CHECK(charged_to("m0") == "train in " + expected + " as nobody");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: Volcano's minimums by role hold, unless they exceed minMember") {
  way = of_volcano;
  api.put_node("n1", 9);
  declare(2);
  change("{'spec':{'minTaskMember':{'master':1}}}");
  add_in_role("w0", "worker");
  add_in_role("w1", "worker");
  pass(3s);
  CHECK(bound() == 0);
  SUBCASE("the role comes") {
    add_in_role("m", "master");
    pass(1s);
    CHECK(bound() == 3);
  }
  SUBCASE("their sum is too large") {
    change("{'spec':{'minTaskMember':{'worker':2}}}");
    pass(1s);
    CHECK(bound() == 2);
  }
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: Volcano's phase follows the pods, in few writes") {
  stand_in_for_volcano();
  api.put_node("n1", 1);
  declare(2);
  settle();
  CHECK(phase() == "Inqueue");
  add_members(2);
  pass(5s);
  restart();
  pass(5s);
  CHECK(count("patch train") == 1);

  api.put_node("n2", 1);
  pass(3s);
  CHECK(phase() == "Running");
  set_phase("m0", "Running");
  set_phase("m1", "Running");
  pass(3s);
  CHECK(store->pod_groups().find({way.kind, "ns/train"})->status.running == 2);
  CHECK(count("patch train") == 3);

  api.remove(Kind::Node, node_of("m1"));
  set_phase("m1", "Failed");
  add("again");
  pass(6s);
  CHECK(phase() == "Unknown");
  api.put_node("n3", 1);
  pass(3s);
  CHECK(phase() == "Running");
  finish("m0");
  finish("again");
  pass(3s);
  CHECK(store->pod_groups().find({way.kind, "ns/train"})->status == PodGroupStatus{PodGroupPhase::Completed, 0, 2, 1});
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: a new process admits what came meanwhile, and repeats a refused write") {
  stand_in_for_volcano();
  declare(2);
  std::vector<int> refusals{422, 500, 409};
  intercept = [&](const Call& call) -> std::optional<Answer> {
    if (call.method != Method::Patch || refusals.empty()) return std::nullopt;
    Answer answer{refusals.back()};
    refusals.pop_back();
    return answer;
  };
  restart();
  pass(10s);
  CHECK(refusals.empty());
  CHECK(phase() == "Inqueue");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: another scheduler's PodGroup is left alone") {
  way = of_volcano;
  SUBCASE("it has no pods, and we do not have Volcano's name") {}
  SUBCASE("its pods are foreign") {
    stand_in_for_volcano();
    api.create({.name = "foreign", .application = "", .extra = expanded(way.pod)});
  }
  declare(1);
  pass(5s);
  CHECK(count("patch train") == 0);
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: a status that another keeps undoing is written ever more rarely") {
  stand_in_for_volcano();
  declare(1);
  for (int second = 0; second < 120; ++second) {
    change("{'status':{'phase':'Pending'}}");
    pass(1s);
  }
  CHECK(count("patch train") < 14);
  pass(32s);
  CHECK(phase() == "Inqueue");
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: Kubernetes' own gets its version's condition, and keeps to its topology") {
  way = of_kubernetes;
  std::string type = "PodGroupInitiallyScheduled";
  SUBCASE("v1beta1") {}
  SUBCASE("v1alpha2") {
    store->pod_groups().note_served(way.kind, "v1alpha2");
    type = "PodGroupScheduled";
  }
  const auto condition = [&] {
    return api.read(way.kind, "train", "/status/conditions/0/type") + "=" +
           api.read(way.kind, "train", "/status/conditions/0/status");
  };
  api.put_node("n1", 1, expanded("{'metadata':{'labels':{'rack':'a'}}}"));
  api.put_node("n2", 1, expanded("{'metadata':{'labels':{'rack':'b'}}}"));
  declare(2);
  change("{'spec':{'schedulingConstraints':{'topology':[{'key':'rack'}]}}}");
  add_members(2);
  pass(5s);
  CHECK(bound() == 0);
  CHECK(condition() == type + "=False");
  api.put_node("n3", 1, expanded("{'metadata':{'labels':{'rack':'b'}}}"));
  pass(3s);
  CHECK(count("bind m0 n1") + count("bind m1 n1") == 0);
  CHECK(condition() == type + "=True");
  set_phase("m0", "Failed");
  add("again");
  pass(5s);
  CHECK(count("patch train") == 2);
}

TEST_CASE("pod groups: the rules that each kind gives") {
  struct Case {
    Declaration way;
    const char* change;
    const char* label;
    const char* rules;
  };
  for (const auto& [way, change, label, expected] :
       {Case{of_plugins, "{}", "other", "2 indivisible"},
        {of_plugins, "{}", "ray.io/cluster", "2 divisible"},
        {of_plugins, "{'minMember':0}", "other", "none"},
        {of_kubernetes, "{'schedulingPolicy':{'gang':null,'basic':{}}}", "other", "none"},
        {of_kubernetes, "{'disruptionMode':{'single':{}}}", "other", "2 indivisible"},
        {of_kubernetes, "{'disruptionMode':'Pod'}", "spark-role", "2 divisible"},
        {of_kubernetes, "{'disruptionMode':{'all':{}}}", "spark-role", "2 indivisible"},
        {of_kubernetes, "{'disruptionMode':'PodGroup'}", "spark-role", "2 indivisible"}}) {
    CAPTURE(std::string(change));
    GroupRig rig;
    rig.way = way;
    rig.declare(2);
    rig.change(fmt::format("{{'spec':{}}}", change));
    rig.add("m0");
    rig.settle();
    Pod pod = *rig.store->pod(rig.api.pods.at("m0").uid);
    pod.labels = {{label, "x"}};
    const std::optional<GangRules> rules = gang_rules_of(pod, *rig.store);
    CHECK((rules ? fmt::format("{} {}divisible", rules->minimum.members, rules->indivisible ? "in" : "") : "none") ==
          expected);
  }
}

TEST_CASE_FIXTURE(GroupRig, "pod groups: each replica of a Workload's pod group is a gang, and a wrong name is told") {
  way = of_workload;
  api.put_node("n1", 9);
  declare(2);
  const auto in = [](const std::string& part, const std::string& replica) {
    return "{'spec':{'workloadRef':{'name':'train','podGroup':'" + part + "','podGroupReplicaKey':'" + replica + "'}}}";
  };
  add("a0", "root.a", in("w", "a"));
  add("b0", "root.a", in("w", "b"));
  add("b1", "root.a", in("w", "b"));
  add("lost", "root.a", in("x", ""));
  pass(3s);
  CHECK(bound() == 2);
  CHECK(charged_to("b1") == "train-w-b in root.a as nobody");
  CHECK(api.pods.at("lost").message == R"(Its Workload "train" has no pod group "x".)");
}

}  // namespace troupe::kube
