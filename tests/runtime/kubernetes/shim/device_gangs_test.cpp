// Devices with gangs and preemption.
#include "tests/runtime/kubernetes/shim/device_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

FakePod member_of_three(const std::string& name) {
  return {.name = name, .extra = expanded("{'metadata':{'annotations':{'troupe/minMembers':'3'}}}")};
}

FakePod member_with_placeholder(const std::string& name, const std::string& resources) {
  return {.name = name,
          .gang = 2,
          .policy = "gangSchedulingStyle=Hard",
          .extra = expanded("{'metadata':{'annotations':{'Y/task-groups':'[{`name`:`g`,`minMember`:2,`minResource`:{" +
                            resources + "}}]'}}}")};
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a gang gets none until all fit, and no bind until all are written") {
  api.put_devices("n1", 2);
  for (const char* pod : {"p", "q", "r"}) create_with_claim(member_of_three(pod));
  pass(5s);
  CHECK(story() == "");
  refuse("/resourceclaims/r/status", 403);
  api.put_devices("n2", 1);
  pass(20s);
  CHECK(count("allocate") >= 2);
  CHECK(count("bind") == 0);
  SUBCASE("the refusal ends") {
    intercept = nullptr;
    pass(40s);
    CHECK(count("bind") == 3);
  }
  SUBCASE("a member goes, and the others give their devices back") {
    api.delete_pod("r");
    pass(10s);
    CHECK(api.devices_of("p") + api.devices_of("q") == "");
  }
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a gang whose claims were being written is completed after a restart") {
  api.put_devices("n1", 2);
  api.put_devices("n2", 1);
  for (const char* pod : {"p", "q", "r"}) create_with_claim(member_of_three(pod));
  settle([&] { return count("allocate") == 2; });
  restart();
  settle();
  CHECK(count("bind") == 3);
  CHECK(count("allocate") == 3);
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a gang's members share a claim within a quota that has room for it once") {
  limit_gpus(2);
  api.put_devices("n2", 2);
  api.put_resource_claim("c", R"({"count": 2})");
  for (const char* name : {"p", "q", "r"}) {
    FakePod pod = member_of_three(name);
    pod.claims = {"c"};
    api.create(std::move(pod));
  }
  settle();
  CHECK(story() == "protect c, allocate c, reserve c, bind p n2, bind q n2, bind r n2");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: placeholders hold them for members to come") {
  std::string name = gpu_type;
  SUBCASE("by the type that they count as") {}
  SUBCASE("by the name that containers use") { name = "deviceclass.resource.kubernetes.io/gpu"; }
  edit(Kind::DeviceClass, "gpu", "{'spec':{'extendedResourceName':'example.com/gpu'}}");
  api.put_devices("n1", 1);
  api.put_devices("n2", 1);
  const std::string resources = "`cpu`:1,`" + name + "`:1";
  create_with_claim(member_with_placeholder("p", resources));
  pass(3s);
  CHECK(count("bind p") == 1);
  CHECK(placeholders().size() == 1);
  create_with_claim({.name = "other", .application = "other"});
  pass(3s);
  restart();
  pass(3s);
  create_with_claim(member_with_placeholder("q", resources));
  pass(3s);
  CHECK(count("bind q") == 1);
  CHECK(node_of("other") == "");
  CHECK(placeholders().empty());
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a gang stays whole if its task group does not name them") {
  api.put_devices("n1", 1);
  for (const char* pod : {"p", "q"}) create_with_claim(member_with_placeholder(pod, "`cpu`:1"));
  pass(60s);
  CHECK(count("allocate") == 0);
  CHECK(count("create tg-") <= 2);
  api.put_devices("n2", 1);
  pass(3s);
  CHECK(count("bind p") + count("bind q") == 2);
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a preemptor evicts all pods of a claim, and is bound once that is cleared") {
  guarantee_gpus();
  api.put_devices("n1", 2);
  api.put_resource_claim("shared");
  api.put_resource_claim("kept");
  for (const char* pod : {"v1", "v2"}) api.create({.name = pod, .claims = {"shared"}});
  api.create({.name = "keeper", .claims = {"kept"}});
  settle();
  edit(Kind::ResourceClaim, "kept", "{'status':{'reservedFor':[{'resource':'machines','name':'m','uid':'m'}]}}");
  create_with_claim({.name = "p", .application = "owner", .queue = "root.owner"});
  pass(5s);
  CHECK(count("delete v") == 2);
  for (const char* pod : {"v1", "v2"}) finish(pod);
  SUBCASE("in one process") {}
  SUBCASE("across a restart") { restart(); }
  pass(5s);
  CHECK(api.pods.at("p").nominated == "n1");
  CHECK(node_of("p") == "");
  api.unreserve_ended_pods();
  settle();
  CHECK(node_of("p") == "n1");
  CHECK(count("delete") == 2);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DeviceRig, "devices: a preemptor waits for a minute at most for a claim that is not cleared") {
  guarantee_gpus();
  api.put_devices("n1", 1);
  api.put_devices("n2", 1);
  for (const char* pod : {"done", "victim"}) create_with_claim({.name = pod});
  settle();
  finish("done");
  create_with_claim({.name = "p", .application = "owner", .queue = "root.owner"});
  pass(55s);
  CHECK(count("delete") == 0);
  pass(15s);
  CHECK(count("delete victim") == 1);
}

}  // namespace
}  // namespace troupe::kube
