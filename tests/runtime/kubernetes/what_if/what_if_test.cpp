#include <doctest/doctest.h>

#include "runtime/config/load.hpp"
#include "tests/runtime/kubernetes/what_if/what_if_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

constexpr const char* of_a_job =
    R"({"metadata": {"ownerReferences": [{"kind": "Job", "uid": "j", "controller": true}]}})";

std::shared_ptr<const Configuration> queues_to_try(const std::string& leaves) {
  return load_config(
             "partitions: [{name: default, preemption: {quotapreemptionenabled: true}, "
             "queues: [{name: root, submitacl: '*', queues: " +
             leaves + "}]}]")
      .configuration;
}

what_if::Question submitting(std::string manifest) { return {.manifests = {std::move(manifest)}, .space = "ns"}; }

std::string job_manifest(int pods, const std::string& metadata = "", const std::string& spec = "") {
  return fmt::format(R"(
apiVersion: batch/v1
kind: Job
metadata: {{name: new}}
spec:
  parallelism: {}
  template:
    metadata: {{labels: {{queue: root.a}}, {}}}
    spec: {{restartPolicy: Never, containers: [{{name: main, resources: {{limits: {{cpu: 1}}}}}}], {}}}
)",
                     pods, metadata, spec);
}

TEST_CASE("what-if: a guarantee names its victim, its preemptor and the times, and nothing changes") {
  WhatIfRig rig;
  rig.api.put_node("n1", 1);
  rig.api.create({.name = "batch", .node = "n1", .extra = of_a_job});
  rig.api.create({.name = "prod", .application = "prod", .queue = "root.small"});
  rig.settle();
  const std::size_t writes = rig.api.writes.size();
  const what_if::Outcome outcome =
      rig.ask({.configuration = queues_to_try("[{name: a}, {name: small, resources: {guaranteed: {vcore: 1}}}]")});

  REQUIRE(outcome.evicted.size() == 1);
  const what_if::Victim& victim = outcome.evicted[0];
  CHECK(victim.fate.subject.pod == "ns/batch");
  CHECK(victim.fate.subject.queue == "root.a");
  CHECK(victim.fate.after == 28s);
  CHECK(victim.preemptor.value_or(what_if::Subject()).pod == "ns/prod");
  CHECK(victim.replacement.value_or(what_if::Fate()).why.find("room") != std::string::npos);
  REQUIRE(outcome.started.size() == 1);
  CHECK(outcome.started[0].after == 58s);

  CHECK(rig.store.value().pods().size() == 2);
  CHECK(rig.api.writes.size() == writes);
  rig.pass(2min);
  CHECK(rig.count("delete") == 0);
  CHECK(rig.faults() == "");
}

TEST_CASE("what-if: nobody is evicted for room that its new nodes bring") {
  WhatIfRig rig;
  rig.api.put_node("n1", 1);
  rig.api.create({.name = "batch", .node = "n1"});
  rig.api.create({.name = "prod", .application = "prod", .queue = "root.small"});
  rig.pass(1min);
  const auto queues = queues_to_try("[{name: a}, {name: small, resources: {guaranteed: {vcore: 1}}}]");
  CHECK(rig.summary_for({.configuration = queues, .add_nodes = {{1, "n1"}}}) == "ns/prod>n1-new-1");
}

TEST_CASE("what-if: of two submitted gangs that do not both fit, the first starts") {
  WhatIfRig rig;
  rig.api.put_node("n1", 1);
  const auto gang = [](const char* name, const char* annotations) {
    return fmt::format(R"({{apiVersion: batch/v1, kind: Job, metadata: {{generateName: {0}-}}, spec: {{template: {{
      metadata: {{labels: {{queue: root.a, applicationId: {0}}}, annotations: {{{1}}}}},
      spec: {{containers: [{{resources: {{limits: {{cpu: 1}}}}}}]}}}}}}}})",
                       name, annotations);
  };
  const std::string first = gang("first", R"(yunikorn.apache.org/task-group-name: w,
      yunikorn.apache.org/task-groups: '[{"name": "w", "minMember": 1, "minResource": {"cpu": "1"}}]')");
  CHECK(rig.summary_for({.manifests = {first, gang("second", "troupe/minMembers: '1'")}, .space = "ns"}) ==
        "ns/first-0>n1; ns/second-0?");
}

TEST_CASE("what-if: a suspended Job and a broken gang get a note") {
  WhatIfRig rig;
  rig.api.put_node("n1", 1);
  const what_if::Outcome suspended = rig.ask(submitting(job_manifest(1) + "  suspend: true"));
  CHECK(suspended.started.empty());
  CHECK(suspended.notes == std::vector<std::string>{"The Job \"new\" is suspended, so it makes no pods."});
  const what_if::Outcome broken = rig.ask(
      submitting(job_manifest(1, "annotations: {yunikorn.apache.org/task-groups: '['}", "schedulerName: yunikorn")));
  CHECK(broken.notes.at(0).find("task-groups") != std::string::npos);
}

TEST_CASE("what-if: it looks past a long delay of quota preemption, unless it is told not to") {
  WhatIfRig rig;
  rig.api.put_node("n1", 2);
  rig.api.create({.name = "old", .node = "n1"});
  rig.pass(2s);
  rig.api.create({.name = "young", .node = "n1"});
  what_if::Question question{
      .configuration =
          queues_to_try("[{name: a, resources: {max: {vcore: 1}}, properties: {quota.preemption.delay: 3h}}]")};
  CHECK(rig.summary_for(question) == "ns/young!");
  question.within = 1h;
  CHECK(rig.summary_for(question) == "");
}

TEST_CASE("what-if: a drain leaves DaemonSet pods, takes a driver's executors, and names a budget in its way") {
  WhatIfRig rig;
  rig.api.put_node("n1", 3);
  rig.api.put_node("n2", 2);
  rig.api.put(Kind::DisruptionBudget, "all", R"({"spec": {"selector": {}}, "status": {"disruptionsAllowed": 1}})");
  rig.api.create(
      {.name = "agent", .node = "n1", .extra = R"({"metadata": {"ownerReferences": [{"kind": "DaemonSet"}]}})"});
  rig.api.create({.name = "driver", .node = "n1"});
  rig.api.create({.name = "job", .node = "n1", .extra = of_a_job});
  rig.api.create({.name = "executor",
                  .node = "n2",
                  .extra = fmt::format(
                      R"({{"metadata": {{"ownerReferences": [{{"kind": "Pod", "uid": "{}", "controller": true}}]}}}})",
                      rig.api.pods.at("driver").uid)});
  CHECK(rig.summary_for({.drain = {"n1"}}) == "ns/driver!; ns/job!>n2; ns/executor!");
  CHECK(rig.ask({.drain = {"n1"}})
            .notes.at(0)
            .starts_with("The PodDisruptionBudget ns/all covers 2 of the drained pods and allows 1"));
  CHECK_THROWS_WITH(rig.ask({.drain = {"n3"}}), "there is no node \"n3\"");
}

TEST_CASE("what-if: a new node is open, and its model's DaemonSet pods take room on it") {
  WhatIfRig rig;
  rig.api.put_node(
      "n1", 2,
      R"({"spec": {"unschedulable": true, "taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}})");
  rig.api.create({.name = "agent",
                  .application = "",
                  .node = "n1",
                  .extra = R"({"metadata": {"ownerReferences": [{"kind": "DaemonSet"}]}})"});
  for (const char* name : {"p1", "p2", "p3"}) rig.api.create({.name = name});
  CHECK(rig.summary_for({.add_nodes = {{2, "n1"}}}) == "ns/p1>n1-new-1; ns/p2>n1-new-2; ns/p3?");
}

TEST_CASE("what-if: a submitted gang starts whole or not at all, with placeholders or without") {
  WhatIfRig rig;
  rig.api.put_node("n1", 2);
  CHECK(rig.summary_for(submitting(job_manifest(3))) == "ns/new-0>n1; ns/new-1>n1; ns/new-2?");
  CHECK(rig.summary_for(submitting(job_manifest(3, "annotations: {troupe/minMembers: '3'}"))) ==
        "ns/new-0?; ns/new-1?; ns/new-2?");
  const auto hard_gang = [](int members) {
    return submitting(job_manifest(
        members,
        fmt::format(
            R"(annotations: {{yunikorn.apache.org/task-group-name: g, yunikorn.apache.org/schedulingPolicyParameters: )"
            R"("gangSchedulingStyle=Hard placeholderTimeoutInSeconds=60", )"
            R"(yunikorn.apache.org/task-groups: '[{{"name": "g", "minMember": {}, "minResource": {{"cpu": 1}}}}]'}})",
            members)));
  };
  CHECK(rig.summary_for(hard_gang(2)) == "ns/new-0>n1; ns/new-1>n1");
  CHECK(rig.summary_for(hard_gang(3)) == "ns/new-0 fails; ns/new-1 fails; ns/new-2 fails");
}

TEST_CASE("what-if: a submitted pod gets its class's priority, its user and its volume") {
  WhatIfRig rig;
  rig.reload("[{name: a, submitacl: 'ann', properties: {preemption.withinQueue: lowerPriority}}]");
  rig.api.put_node("n1", 1);
  rig.api.put(Kind::PriorityClass, "high", R"({"value": 10})");
  rig.api.put(Kind::StorageClass, "late", R"({"volumeBindingMode": "WaitForFirstConsumer", "provisioner": "disk"})");
  rig.api.create({.name = "low", .node = "n1", .user = "ann"});
  what_if::Question question = submitting(
      job_manifest(1, "",
                   "priorityClassName: high, volumes: [{name: data, ephemeral: "
                   "{volumeClaimTemplate: {spec: {storageClassName: late, resources: {requests: {storage: 1Gi}}}}}}]"));
  CHECK(rig.summary_for(question) == "ns/new-0 fails");
  question.user = "ann";
  CHECK(rig.summary_for(question) == "ns/new-0>n1; ns/low!");
}

TEST_CASE("what-if: a manifest as an editor saves it gives the same answer") {
  WhatIfRig rig;
  rig.api.put_node("n1", 1);
  std::string saved = "\xEF\xBB\xBF# A job\r\n---\r\n{kind: Service, metadata: {name: s}}\r\n---";
  for (const char letter : job_manifest(1)) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  CHECK(rig.summary_for(submitting(saved + "---\r\n")) == "ns/new-0>n1");
}

TEST_CASE("what-if: a manifest that cannot be tried is refused with its cause") {
  WhatIfRig rig;
  const auto refusal_of = [&](const std::string& manifest) -> std::string {
    try {
      rig.ask(submitting(manifest));
    } catch (const what_if::BadQuestion& error) {
      return error.what();
    }
    return "";
  };
  for (const auto& [manifest, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "manifest 1: it has no objects"},
           {"a: [", "manifest 1: line"},
           {"partitions: []", "line 1: this is no Kubernetes object"},
           {"{kind: Pod}", "has no name"},
           {"{kind: Pod, metadata: 1}", "has the wrong type"},
           {"{kind: Pod, metadata: {name: p}, spec: 1}", "has the wrong type"},
           {"{kind: Pod, metadata: {name: p}}", "no containers"},
           {"{kind: Pod, metadata: {name: p, namespace: x}, spec: {containers: [{name: c}]}}",
            "there is no namespace \"x\""},
           {"{kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {requests: {cpu: lots}}}]}}", "lots"},
           {"{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: r}}", "cannot tell which pods"},
           {"{kind: Job, metadata: {name: j}}", "it has no apiVersion"},
           {"{kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {request: {cpu: 1}}}]}}",
            "unknown field"},
           {job_manifest(1, "", "nodeName: n1"), "have a nodeName"},
           {job_manifest(-1), "parallelism must be a whole number"},
           {job_manifest(20'001), "more than 20000 pods"},
           {job_manifest(1, "", "priorityClassName: none"), "there is no PriorityClass"},
           {job_manifest(1, "", "resourceClaims: [{name: g, resourceClaimTemplateName: t}]"),
            "add its ResourceClaimTemplate"}}) {
    const std::string refusal = refusal_of(manifest);
    const std::string expected = cause;
    CHECK_MESSAGE(refusal.find(expected) != std::string::npos, expected, " is not in ", refusal);
  }
}

TEST_CASE("what-if: it ends once its answer is no longer wanted") {
  WhatIfRig rig;
  rig.settle();
  CHECK_THROWS_AS(answer_on_kubernetes({}, rig.origin(), rig.copy(), [] { return false; }), what_if::Abandoned);
}

}  // namespace
}  // namespace troupe::kube
