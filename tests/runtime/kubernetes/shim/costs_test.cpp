// The shim's work for one event follows what the event can change, whatever else runs or waits.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/kubernetes/objects/selector_text.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

// 1,000 nodes with two pods each, 250 gangs of four and 250 pods with unbound claims that wait, and the empty node
// `spare`. All pods are in one namespace.
struct CrowdedRig : Rig {
  static constexpr int nodes = 1000;
  static constexpr int waiting = 250;
  static constexpr int too_many_cpus = 100;

  CrowdedRig() {
    space = "ns";
    put_class("network", "disk");
    put_class("local", "kubernetes.io/no-provisioner");
    for (int node = 0; node < nodes; ++node) {
      const std::string name = fmt::format("n{}", node);
      api.put_node(name, 2);
      for (const char* suffix : {"a", "b"}) api.create({.name = name + suffix, .application = name, .node = name});
    }
    for (int number = 0; number < waiting; ++number) {
      add_gang(fmt::format("gang{}", number), 4, too_many_cpus);
      add_claim_user(fmt::format("user{}", number), "network", too_many_cpus);
    }
    api.put_node("spare", 8);
    restart();
    pass(30s);
  }

  void put_class(const std::string& name, const std::string& provisioner) {
    api.put(Kind::StorageClass, name,
            expanded("{'volumeBindingMode':'WaitForFirstConsumer','provisioner':'" + provisioner + "'}"));
  }
  void add_gang(const std::string& name, int members, int cpu) {
    api.put(Kind::PluginsPodGroup, name, fmt::format(R"({{"spec": {{"minMember": {}}}}})", members));
    for (int member = 0; member < members; ++member) {
      api.create({.name = fmt::format("{}-{}", name, member),
                  .cpu = cpu,
                  .application = name,
                  .extra = expanded("{'metadata':{'labels':{'scheduling.x-k8s.io/pod-group':'" + name + "'}}}")});
    }
  }
  void add_claim_user(const std::string& name, const std::string& storage_class, int cpu) {
    api.put(Kind::Claim, name, expanded("{'spec':{'storageClassName':'" + storage_class + "'}}"));
    api.create({.name = name,
                .cpu = cpu,
                .application = name,
                .extra = expanded("{'spec':{'volumes':[{'persistentVolumeClaim':{'claimName':'" + name + "'}}]}}")});
  }
  void cover(const std::string& budget, const std::string& selector) {
    api.put(Kind::DisruptionBudget, budget, expanded("{'spec':{'selector':" + selector + "}}"));
  }
};

// The pods, nodes and applications that the shim visits for an event and in the seconds after it.
std::uint64_t visits_for(Rig& rig, const std::function<void()>& event) {
  const auto total = [&] {
    const Visits visits = rig.shim.value().visits();
    return visits.pods + visits.nodes + visits.applications;
  };
  const std::uint64_t before = total();
  event();
  rig.pass(3s);
  return total() - before;
}

// A pod is visited again at each stage on its way to a node, and so is its application.
constexpr std::uint64_t visits_of_a_pod = 15;

TEST_CASE_FIXTURE(CrowdedRig, "shim costs: one event visits only what it can change") {
  const auto visits = [this](const std::function<void()>& event) { return visits_for(*this, event); };
  REQUIRE(shim.value().visits().pods > 3000);
  CHECK(visits([] {}) == 0);

  CHECK(visits([&] { api.create({"lone"}); }) <= visits_of_a_pod);
  CHECK(node_of("lone") == "spare");
  CHECK(visits([&] { finish("lone"); }) <= visits_of_a_pod);
  CHECK(visits([&] { add_gang("pair", 2, 1); }) <= 2 * visits_of_a_pod);
  CHECK(node_of("pair-1") == "spare");
  pass(2 * completing_timeout);

  CHECK(visits([&] { api.patch(Kind::Node, "n1", expanded("{'metadata':{'labels':{'zone':'a'}}}")); }) == 1);
  CHECK(visits([&] { api.put_node("new", 1); }) == 1);
  CHECK(visits([&] { api.remove(Kind::Node, "n2"); }) <= visits_of_a_pod);
  pass(2 * completing_timeout);

  CHECK(visits([&] { api.patch(Kind::PluginsPodGroup, "gang1", expanded("{'spec':{'minMember':3}}")); }) <=
        visits_of_a_pod);
  CHECK(visits([&] { api.put(Kind::PriorityClass, "high"); }) == 0);
  CHECK(visits([&] { api.put(Kind::Namespace, "other"); }) == 0);
  CHECK(visits([&] { api.patch(Kind::Namespace, "ns", expanded("{'metadata':{'annotations':{'a':'b'}}}")); }) == 0);

  // The first budget that names a label's key has all pods indexed by it.
  cover("first", "{'matchLabels':{'applicationId':'n3'},'matchExpressions':[{'key':'role','operator':'Exists'}]}");
  pass(3s);
  CHECK(visits([&] { cover("job", "{'matchLabels':{'applicationId':'n4'}}"); }) == 4);
  CHECK(visits([&] { cover("roles", "{'matchExpressions':[{'key':'role','operator':'Exists'}]}"); }) == 0);
  CHECK(visits([&] { api.patch(Kind::DisruptionBudget, "job", expanded("{'status':{'disruptionsAllowed':1}}")); }) ==
        0);

  CHECK(visits([&] {
          api.put(Kind::Volume, "v", expanded("{'status':{'phase':'Available'},'spec':{'storageClassName':'local'}}"));
        }) == 0);
  CHECK(visits([&] {
          api.patch(Kind::Claim, "user1",
                    expanded("{'metadata':{'annotations':{'volume.kubernetes.io/selected-node':'n5'}}}"));
        }) == 2);

  const PodPtr member = store.value().pod(api.pods.at("gang2-0").uid);
  ActRecord hold{{Act::Kind::Hold, "olga", core.now()}, member->ns, member->app_info->application};
  hold.add(*member);
  const std::string acts = nlohmann::json{{"data", {{"hold", write_act_record(hold)}}}}.dump();
  const std::uint64_t of_the_act = visits([&] { api.patch(Kind::Acts, "troupe-acts", acts); });
  CHECK((of_the_act > 0 && of_the_act <= visits_of_a_pod));
}

TEST_CASE_FIXTURE(CrowdedRig, "shim costs: budgets that come before their pods are filed by what tells them apart") {
  for (int job = 0; job < 200; ++job)
    cover(fmt::format("b{}", job), fmt::format("{{'matchLabels':{{'app':'spark','job':'{}'}}}}", job));
  pass(3s);
  const auto labels = expanded("{'metadata':{'labels':{'app':'spark','job':'7'}}}");
  CHECK(visits_for(*this, [&] { api.create({.name = "executor", .extra = labels}); }) <= 2 * visits_of_a_pod);
}

TEST_CASE_FIXTURE(Rig, "shim costs: a pod with an affinity visits only its peers outside the node selector") {
  pod_options.node_selector = parse_selector("canary");
  api.put_node("inside", 2, expanded("{'metadata':{'labels':{'canary':'','zone':'a'}}}"));
  api.put_node("outside", 2000, expanded("{'metadata':{'labels':{'zone':'a'}}}"));
  for (int number = 0; number < 2000; ++number) {
    api.create({.name = fmt::format("p{}", number),
                .application = "",
                .node = "outside",
                .extra = expanded(fmt::format("{{'metadata':{{'labels':{{'role':'r{}'}}}}}}", number))});
  }
  restart();
  const auto seek = [this](const std::string& role) {
    api.create(
        {.name = role,
         .extra = expanded("{'spec':{'affinity':{'podAffinity':{'requiredDuringSchedulingIgnoredDuringExecution':[{"
                           "'topologyKey':'zone','labelSelector':{'matchLabels':{'role':'" +
                           role + "'}}}]}}}}")});
  };
  seek("r1");
  pass(3s);
  CHECK(visits_for(*this, [&] { seek("r2"); }) <= visits_of_a_pod);
  CHECK(node_of("r2") == "inside");
}

}  // namespace
}  // namespace troupe::kube
