// A scheduler that is confined to the nodes with the label `canary`.
#include <set>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/health/audit.hpp"
#include "runtime/kubernetes/objects/selector_text.hpp"
#include "tests/runtime/kubernetes/shim/device_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// The canary nodes c1 and c2 are in the zones a and b, and `other` is in a. Each has two CPUs.
struct CanaryRig : Rig {
  CanaryRig() {
    pod_options.node_selector = parse_selector("canary");
    for (const char* name : {"c1", "c2", "other"}) {
      api.put_node(name, 2,
                   expanded(fmt::format("{{'metadata':{{'labels':{{'kubernetes.io/hostname':'{}','zone':'{}'}}}}}}",
                                        name, name == std::string("c2") ? "b" : "a")));
    }
    label("c1", true);
    label("c2", true);
    restart();
  }

  void label(const std::string& node, bool is_canary) {
    api.patch(Kind::Node, node,
              fmt::format(R"({{"metadata": {{"labels": {{"canary": {}}}}}}})", is_canary ? "\"\"" : "null"));
  }
  // The nodes that the core has, and the root's CPUs.
  std::string cluster() {
    const PartitionView view = core.query(audit_query("default"));
    std::set<std::string> names;
    for (const NodeViewPtr& node : view.nodes) names.insert(node->node->name);
    return fmt::format("{}: {}", fmt::join(names, " "), saturated(view.capacity[ResourceType::Vcore]) / 1000);
  }
  static std::string with_rule(const std::string& kind, const std::string& peer) {
    return expanded("{'spec':{'affinity':{'" + kind + "':{'requiredDuringSchedulingIgnoredDuringExecution':[{" +
                    "'topologyKey':'zone','labelSelector':{'matchLabels':{'role':'" + peer + "'}}}]}}}}");
  }
  static std::string with_role(const std::string& role) {
    return expanded("{'metadata':{'labels':{'role':'" + role + "'}}}");
  }
};

TEST_CASE_FIXTURE(CanaryRig, "canary: only the selected nodes are used, counted and written to") {
  api.create({.name = "theirs", .application = "", .node = "other"});
  for (const char* name : {"a", "b", "c"}) api.create({.name = name, .cpu = 2});
  pass(5s);
  CHECK(cluster() == "c1 c2: 4");
  CHECK(node_of("c") == "");
  CHECK(count("event other") + count("event theirs") == 0);
  label("other", true);
  pass(5s);
  CHECK(cluster() == "c1 c2 other: 6");
  CHECK(node_of("c") == "");
  finish("theirs");
  settle();
  CHECK(node_of("c") == "other");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(CanaryRig, "canary: a pod whose node loses the label runs on, and counts in its queue alone") {
  api.create({.name = "old", .queue = "root.small", .node = "c1"});
  settle();
  label("c1", false);
  settle();
  SUBCASE("in one run") {}
  SUBCASE("across a restart") { restart(); }
  api.create({.name = "next", .queue = "root.small"});
  api.create({.name = "large", .cpu = 2, .application = "large"});
  api.create({.name = "huge", .cpu = 3, .application = "huge"});
  pass(5s);
  CHECK(cluster() == "c1 c2: 2");
  CHECK(charged_to("old") == "app in root.small as nobody");
  CHECK(node_of("next") == "");
  CHECK(node_of("large") == "c2");
  CHECK(faults() == "");
  finish("old");
  pass(5s);
  CHECK(cluster() == "c2: 2");
  CHECK(count("delete") == 0);
  CHECK(count("bind") == 1);
}

TEST_CASE_FIXTURE(CanaryRig, "canary: no pod elsewhere is evicted, for a guarantee or for a quota") {
  const auto limit = [&](int most) {
    configure(fmt::format(R"(partitions: [{{name: default, preemption: {{quotapreemptionenabled: true}}, queues: [
        {{name: a, submitacl: '*', resources: {{max: {{vcore: {}}}}},
          properties: {{quota.preemption.delay: 2s, preemption.notice: 20s}}}},
        {{name: owner, submitacl: '*', resources: {{guaranteed: {{vcore: 8}}}}, properties: {{preemption.delay: 1s}}}}]}}])",
                          most));
  };
  limit(9);
  for (const char* node : {"c1", "c2"}) api.create({.name = node, .cpu = 2, .application = node, .node = node});
  settle();
  SUBCASE("if the label goes first") { label("c1", false); }
  SUBCASE("if it goes during the notice") {}
  for (const char* name : {"o1", "o2"})
    api.create({.name = name, .cpu = 2, .application = name, .queue = "root.owner"});
  limit(1);
  pass(10s);
  label("c1", false);
  pass(60s);
  CHECK(count("delete c2") == 1);
  CHECK(count("delete c1") == 0);
  CHECK(api.pods.at("c1").evict_at == "");
  CHECK(charged_to("c1") == "c1 in root.a as nobody");
}

TEST_CASE_FIXTURE(CanaryRig, "canary: a gang with a member elsewhere is not broken up") {
  for (const char* node : {"c1", "c2"}) {
    api.create({.name = node,
                .cpu = 2,
                .node = node,
                .extra = expanded("{'metadata':{'annotations':{'troupe/minMembers':'2'},"
                                  "'ownerReferences':[{'kind':'Job','uid':'job','controller':true}]}}")});
  }
  settle();
  label("c1", false);
  api.create({.name = "owner", .cpu = 2, .application = "owner", .queue = "root.owner"});
  pass(400s);
  CHECK(count("delete") == 0);
  label("c1", true);
  pass(60s);
  CHECK(count("delete") == 2);
}

TEST_CASE_FIXTURE(CanaryRig, "canary: placeholders stay on the selected nodes") {
  api.create({.name = "a", .gang = 5});
  pass(10s);
  CHECK(count("bind tg-") == 4);
  label("c1", false);
  pass(10s);
  CHECK(count("delete tg-") == 2);
  CHECK(count("bind") == 4);
  CHECK(node_of("a") == "");
}

TEST_CASE_FIXTURE(CanaryRig, "canary: a pod is not bound to a node that has lost the label since it was chosen") {
  label("c2", false);
  settle();
  api.create({.name = "a"});
  settle([&] { return !charged_to("a").empty(); });
  label("c1", false);
  pass(5s);
  CHECK(count("bind") == 0);
  label("c2", true);
  pass(5s);
  CHECK(node_of("a") == "c2");
}

TEST_CASE_FIXTURE(CanaryRig, "canary: pods elsewhere count for affinity and anti-affinity") {
  FakePod theirs{.name = "theirs", .application = "", .node = "other", .extra = with_role("db")};
  FakePod ours{.name = "ours", .cpu = 2};
  std::string node = "c2";
  SUBCASE("ours seeks theirs") {
    ours.extra = with_rule("podAffinity", "db");
    node = "c1";
  }
  SUBCASE("ours shuns theirs") { ours.extra = with_rule("podAntiAffinity", "db"); }
  SUBCASE("theirs shuns ours") {
    theirs.extra = with_rule("podAntiAffinity", "web");
    ours.extra = with_role("web");
  }
  api.create(theirs);
  settle();
  api.create(ours);
  ours.name = "second";
  api.create(ours);
  pass(5s);
  CHECK(node_of("ours") == node);
  CHECK(node_of("second") == "");
  CHECK(faults() == "");
  finish("theirs");
  pass(5s);
  CHECK(cluster() == "c1 c2: 4");
}

TEST_CASE_FIXTURE(CanaryRig, "canary: pods are spread over the selected nodes alone") {
  api.create({.name = "old", .application = "old", .node = "other"});
  for (const char* name : {"a", "b", "c", "d"}) {
    api.create(
        {.name = name,
         .extra = expanded(
             "{'metadata':{'labels':{'role':'web'}},'spec':{'topologySpreadConstraints':[{'maxSkew':1,"
             "'topologyKey':'kubernetes.io/hostname','whenUnsatisfiable':'DoNotSchedule','nodeAffinityPolicy':'Ignore',"
             "'labelSelector':{'matchLabels':{'role':'web'}}}]}}")});
  }
  pass(5s);
  CHECK(count("bind") == 4);
}

TEST_CASE_FIXTURE(DeviceRig, "canary: the devices of a node go and come back with its label") {
  pod_options.node_selector = parse_selector("rack=r-n1");
  api.put_devices("n1", 2);
  api.put_devices("n2", 4);
  restart();
  const auto devices = [&] {
    pass(5s);
    return saturated(core.query({.partition = "default"}).capacity[intern_resource_type(gpu_type).value()]);
  };
  create_with_claim({.name = "a"});
  CHECK(devices() == 2);
  edit(Kind::Node, "n1", "{'metadata':{'labels':{'rack':'gone'}}}");
  create_with_claim({.name = "b"});
  CHECK(devices() == 0);
  CHECK(node_of("b") == "");
  edit(Kind::Node, "n1", "{'metadata':{'labels':{'rack':'r-n1'}}}");
  CHECK(devices() == 2);
  CHECK(api.devices_of("a") + ' ' + api.devices_of("b") == "n1/d0 n1/d1");
  CHECK(faults() == "");
}

TEST_CASE("canary: the selector is written as for kubectl") {
  const Tags labels{{"empty", ""}, {"example.org/pool", "gpu"}, {"size", "8"}};
  for (const char* text : {"example.org/pool=gpu", " size == 8 , !spot ", "size in (4, 8),empty", "empty=", "spot!=yes",
                           "size notin(4,16)", "size>7,size<9", "empty in (a,)"}) {
    CHECK_MESSAGE(matches(parse_selector(text), labels), text);
  }
  for (const char* text : {"size=4", "!size", "spot", "size!=8", "size notin (8)", "size>8", "size,spot"}) {
    CHECK_FALSE_MESSAGE(matches(parse_selector(text), labels), text);
  }
  for (const char* text : {"", " ", "a,", "=b", "a=b=c", "a b", "a in b", "a in (b", "a in (b c)", "a>x", "!a=b",
                           "a/b/c", "A.org/b", "a=-b", "a:b"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_selector(text), std::invalid_argument);
  }
}

}  // namespace
}  // namespace troupe::kube
