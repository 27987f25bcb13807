// Extended resources that a DeviceClass backs.
#include "runtime/kubernetes/devices/extended_claim.hpp"
#include "tests/runtime/kubernetes/shim/device_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

std::string container_asking(const std::string& name, int count, const std::string& resource = "example.com/gpu") {
  return fmt::format("{{'name':'{}','resources':{{'requests':{{'{}':{}}}}}}}", name, resource, count);
}

struct ExtendedRig : DeviceRig {
  ExtendedRig() {
    edit(Kind::DeviceClass, "gpu", "{'spec':{'extendedResourceName':'example.com/gpu'}}");
    api.put_devices("n1", 4);
  }

  void create_asking(const std::string& name, int count, const std::string& resource = "example.com/gpu") {
    api.create({.name = name,
                .extra = expanded("{'spec':{'containers':[" + container_asking("main", count, resource) + "]}}")});
  }
  void advertise_on_n2() { edit(Kind::Node, "n2", "{'status':{'allocatable':{'example.com/gpu':4}}}"); }
  std::string claim_of(const std::string& pod) const { return pod + "-extended-resources-" + api.pods.at(pod).uid; }
};

TEST_CASE_FIXTURE(ExtendedRig, "extended resources: the pod gets a claim of its own, which its status names") {
  SUBCASE("by the class's extended resource") { create_asking("p", 2); }
  SUBCASE("by the class's name") { create_asking("p", 2, "deviceclass.resource.kubernetes.io/gpu"); }
  settle();
  const std::string claim = claim_of("p");
  CHECK(story() == "create " + claim + ", allocate " + claim + ", bind p n1");
  CHECK(api.devices_of(claim) == "n1/d0 n1/d1");
  CHECK(api.claim_json(claim, "/metadata/annotations") == "{'resource.kubernetes.io/extended-resource-claim':'true'}");
  check_mentions(api.pods.at("p").extended_status, claim);
  check_mentions(api.pods.at("p").extended_status, expanded("'containerName':'main','requestName':'request-0'"));
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(ExtendedRig, "extended resources: one quota covers devices and advertised ones, across a restart") {
  limit_gpus(7, "example.com/gpu");
  advertise_on_n2();
  create_asking("p", 3);
  create_asking("q", 3);
  settle();
  CHECK(count("bind") == 2);
  CHECK(count("create") == 1);
  restart();
  create_with_claim({.name = "r"});
  settle();
  create_asking("s", 1);
  pass(3s);
  CHECK(node_of("r") == "n1");
  check_mentions(message_of("s"), "root.a");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(ExtendedRig, "extended resources: the newest class wins") {
  api.put(Kind::DeviceClass, "new",
          expanded("{'metadata':{'creationTimestamp':'2026-01-01T00:00:00Z'},'spec':{'extendedResourceName':'example."
                   "com/gpu'}}"));
  create_asking("p", 1);
  settle();
  CHECK(api.claim_json(claim_of("p"), "/spec/devices/requests/0/exactly/deviceClassName") == "'new'");
}

TEST_CASE_FIXTURE(ExtendedRig, "extended resources: a failed bind deletes the claim, and another node needs none") {
  create_asking("p", 1);
  refuse("/binding", 403);
  settle();
  CHECK(count("delete " + claim_of("p")) == 1);
  intercept = nullptr;
  api.remove(Kind::Node, "n1");
  advertise_on_n2();
  pass(3s);
  CHECK(node_of("p") == "n2");
  CHECK(api.pods.at("p").extended_status == "");
}

TEST_CASE_FIXTURE(ExtendedRig, "extended resources: a new process goes on from any step") {
  create_asking("p", 1);
  for (const char* write : {"create", "allocate", "mark p"}) {
    settle([&] { return count(write) > 0; });
    restart();
  }
  settle();
  CHECK(node_of("p") == "n1");
  CHECK(count("allocate") == 1);
  check_mentions(api.pods.at("p").extended_status, claim_of("p"));
}

TEST_CASE("extended resources: an init container uses the devices of a container that does not run beside it") {
  Sketches sketches;
  ClassCache classes(sketches.interners.types);
  classes.put({.name = "gpu", .extended_resource = "example.com/gpu"});
  const std::string sidecar = "{'restartPolicy':'Always'," + container_asking("side", 4).substr(1);
  const Pod pod =
      sketches.pod("", fmt::format("'initContainers':[{},{},{},{}],'containers':[{},{}]", container_asking("early", 4),
                                   sidecar, container_asking("small", 1), container_asking("large", 3),
                                   container_asking("main", 1), container_asking("other", 1, "example.com/nic")));
  std::string text;
  for (const RequestMapping& each : plan_extended_claim(*pod.extras->device_uses, classes).mappings)
    text += fmt::format("{}:{} ", each.container, each.request);
  CHECK(text == "side:request-1 main:request-4 early:request-1 large:request-3 small:request-4 ");
}

}  // namespace
}  // namespace troupe::kube
