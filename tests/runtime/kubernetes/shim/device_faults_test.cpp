// What becomes of claims when writes fail, race or are cut off.
#include "tests/runtime/kubernetes/shim/device_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

struct OneDevice : DeviceRig {
  OneDevice() {
    api.put_devices("n1", 1);
    create_with_claim({.name = "p"});
  }

  // Runs until a claim's status is about to be written, and takes that call out of the queue.
  NumberedCall hold_allocation() {
    const auto allocates = [](const NumberedCall& each) { return each.call.body.find("results") != std::string::npos; };
    for (int turns = 0; turns < 100 && std::ranges::none_of(calls, allocates); ++turns) {
      settle([&, left = 1]() mutable { return left-- == 0; });
      while (api.deliver(Kind::ResourceClaim, *store)) step();
    }
    const auto found = std::ranges::find_if(calls, allocates);
    REQUIRE(found != calls.end());
    NumberedCall held = std::move(*found);
    calls.erase(found);
    return held;
  }
};

TEST_CASE_FIXTURE(OneDevice, "devices: a write that meets a changed claim is made again") {
  const NumberedCall held = hold_allocation();
  edit(Kind::ResourceClaim, "p", "{'metadata':{'labels':{'a':'b'}}}");
  shim->take(held.id, api.handle(held.call));
  settle();
  CHECK(story() == "protect p, allocate p, bind p n1");
}

TEST_CASE_FIXTURE(OneDevice, "devices: a pod follows an allocation that somebody else has just made") {
  const NumberedCall held = hold_allocation();
  allocate("p", "n2", "unlisted");
  shim->take(held.id, api.handle(held.call));
  settle();
  CHECK(story() == "protect p, reserve p, bind p n2");
}

TEST_CASE_FIXTURE(OneDevice, "devices: one that another scheduler takes after the decision is not given again") {
  settle([&] { return count("protect p") > 0; });
  api.put_resource_claim("theirs");
  allocate("theirs", "n1", "d0");
  pass(5s);
  CHECK(story() == "protect p");
  CHECK(count("event p PodDevicesBindFailure") == 1);
}

TEST_CASE_FIXTURE(OneDevice, "devices: those of a write that is under way stay taken after its pod has gone") {
  const NumberedCall held = hold_allocation();
  api.delete_pod("p");
  create_with_claim({.name = "q"});
  pass(5s);
  CHECK(node_of("q") == "");
  SUBCASE("it lands") { shim->take(held.id, api.handle(held.call)); }
  SUBCASE("it gets no answer, and lands late") {
    shim->take(held.id, {});
    pass(1s);
    CHECK(api.handle(held.call).status == 409);
  }
  pass(1s);
  CHECK(api.devices_of("p") == "");
  CHECK(node_of("q") == "n1");
}

TEST_CASE_FIXTURE(OneDevice, "devices: a write of a killed process cannot land after the device is given away") {
  const NumberedCall held = hold_allocation();
  api.delete_pod("p");
  create_with_claim({.name = "q"});
  restart();
  settle();
  CHECK(node_of("q") == "n1");
  CHECK(api.handle(held.call).status == 409);
}

TEST_CASE_FIXTURE(OneDevice, "devices: a new process goes on from any step") {
  for (const char* write : {"protect p", "allocate p"}) {
    settle([&] { return count(write) > 0; });
    restart();
  }
  settle();
  CHECK(story() == "protect p, unprotect p, protect p, allocate p, bind p n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(OneDevice, "devices: after a failed bind the pod is unreserved, and the allocation stays for it") {
  refuse("/binding", 403);
  settle();
  CHECK(api.claim_json("p", "/status/reservedFor") == "");
  CHECK(api.devices_of("p") == "n1/d0");
  intercept = nullptr;
  SUBCASE("it tries again") {
    pass(2s);
    CHECK(story() == "protect p, allocate p, reserve p, reserve p, bind p n1");
  }
  SUBCASE("it is deleted") {
    api.delete_pod("p");
    settle();
    CHECK(api.devices_of("p") == "");
  }
}

TEST_CASE_FIXTURE(OneDevice, "devices: a claim that may not be written holds neither its device nor other pods") {
  refuse("/resourceclaims/p/status", 403);
  create_with_claim({.name = "q"});
  settle();
  check_mentions(message_of("p"), "HTTP 403");
  CHECK(node_of("q") == "n1");
}

TEST_CASE_FIXTURE(OneDevice, "devices: an allocation that keeps its pod off the nodes with room is cleared") {
  api.put_devices("n2", 1);
  allocate("p", "n1", "d0");
  api.create({.name = "filler", .cpu = 8, .application = "", .node = "n1"});
  SUBCASE("if nobody else reserves it") {
    pass(3s);
    CHECK(story() == "clear p, protect p, allocate p, bind p n2");
  }
  SUBCASE("and not otherwise") {
    edit(Kind::ResourceClaim, "p", "{'status':{'reservedFor':[{'resource':'pods','name':'filler','uid':'other'}]}}");
    pass(10s);
    CHECK(story() == "");
    finish("filler");
    settle();
    CHECK(story() == "reserve p, bind p n1");
    check_mentions(api.claim_json("p", "/status/reservedFor"), "filler");
  }
}

TEST_CASE_FIXTURE(OneDevice, "devices: a second pod waits for the claim's allocation, and makes it if the first goes") {
  api.create({.name = "q", .claims = {"p"}});
  refuse("/resourceclaims/p", 429);
  pass(3s);
  CHECK(api.pods.at("q").nominated == "n1");
  api.delete_pod("p");
  intercept = nullptr;
  pass(10s);
  CHECK(story() == "protect p, allocate p, bind q n1");
}

TEST_CASE_FIXTURE(OneDevice, "devices: a bind waits for binding conditions, and a failure or timeout starts it anew") {
  api.put_devices(
      "n1", 0, expanded("{'devices':[{'name':'d0','bindingConditions':['up'],'bindingFailureConditions':['bad']}]}"));
  const auto report = [&](const std::string& type) {
    edit(Kind::ResourceClaim, "p",
         "{'status':{'devices':[{'driver':'gpu.example.com','pool':'n1','device':'d0',"
         "'conditions':[{'type':'" +
             type + "','status':'True'}]}]}}");
  };
  pass(5min);
  CHECK(api.claim_json("p", "/status/allocation/devices/results/0/bindingConditions") == "['up']");
  CHECK(api.pods.at("p").nominated == "n1");
  restart();
  pass(290s);
  CHECK(story() == "protect p, allocate p");
  pass(15s);
  CHECK(story() == "protect p, allocate p, clear p, allocate p");
  report("bad");
  pass(5s);
  CHECK(count("clear p") == 2);
  CHECK(node_of("p") == "");
  report("up");
  settle();
  CHECK(node_of("p") == "n1");
}

}  // namespace
}  // namespace troupe::kube
