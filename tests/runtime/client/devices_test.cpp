#include <nlohmann/json.hpp>

#include "messages/devices/device_inputs.hpp"
#include "messages/devices/device_needs.hpp"
#include "messages/devices/device_selector.hpp"
#include "messages/quantity.hpp"
#include "tests/runtime/client/terminal.hpp"
#include "tests/support/amounts.hpp"

namespace troupe::client {
namespace {

// n1 has GPUs in each state. Both nodes reach a shared link, and only n2 a second one. `train` has a GPU that the
// scheduler picked, and two pods that share a claim on the first link.
struct DeviceTerminal : Terminal {
  DeviceTerminal() {
    play("register\n  partitions: [{queues: [{name: default, submitacl: '*'}]}]\nnode n1 memory:10\nnode n2 memory:10");
    play("app train queue=root.default\napp idle queue=root.default");
    const auto gpu = [](const char* name) {
      return Device{"gpu.io",
                    name,
                    {{"model", "H100"}, {"index", std::int64_t{1}}, {"driver", Version{"1.2.3"}}},
                    {{"memory", {*parse_nanos("80Gi")}}}};
    };
    DevicePool own{"gpu.io/n1", {gpu("gpu-0"), gpu("gpu-1"), gpu("gpu-2"), gpu("part"), gpu("gpu-4")}, {{"slices", 1}}};
    own.devices[0].counters = own.devices[3].counters = {{"slices", 1}};
    own.devices[2].taints = {{"hot", "", "NoSchedule"}};
    DevicePool shared{"net.io/rack",
                      {{"net.io", "link", {}, {{"speed", {*parse_nanos("10G")}}}, true}, {"net.io", "far"}}};
    shared.devices[1].reach = std::make_shared<const NodeChoice>(
        NodeChoice{NodeRule::ClaimReach, {{{"", Requirement::Test::In, {"n2"}, true}}}});
    const auto query = std::make_shared<const DeviceQuery>(
        DeviceQuery{1, {std::make_shared<const DeviceSelector>("device.driver == 'gpu.io'")}});
    const ResourceType type = intern_resource_type("gpu.io.deviceclass.resource.k8s.io/devices").value();
    send(SetDeviceClasses{std::make_shared<const std::vector<DeviceClass>>(1, DeviceClass{query, {type}})});
    put_pool("n1", own, {{"ml/old", "gpu-0", {}, true}});
    put_pool(
        "", shared,
        {{"ml/net", "link", NamedAmounts{{"speed", *parse_nanos("1500m")}}}, {"ml/other", "link", NamedAmounts()}});
    put_pod("a", "n1", {{"ml/net"}}, nullptr);
    put_pod("b", "n2", {{"ml/net"}}, nullptr);
    put_pod("c", "", {{"ml/gpu"}, {{type, 1}}},
            std::make_shared<const DeviceNeeds>(DeviceNeeds{{ClaimNeeds{{{DeviceOption{"r", query, {type}, 1}}}}}}));
  }

  void send(Input input) {
    scheduler->core().submit({"default", {std::move(input)}});
    scheduler->core().run();
  }
  void put_pool(const std::string& node, const DevicePool& pool, std::vector<DeviceHold> holds) {
    send(PutDevicePool{pool.key, node, std::make_shared<const DevicePool>(pool),
                       std::make_shared<const std::vector<DeviceHold>>(std::move(holds))});
  }
  void put_pod(const std::string& key, const std::string& node, const DeviceClaims& claims,
               std::shared_ptr<const DeviceNeeds> needs) {
    const Traits traits{.constraints = std::make_shared<const Constraints>(Constraints{.devices = std::move(needs)}),
                        .claims = std::make_shared<const DeviceClaims>(claims)};
    send(PutAllocation{
        std::make_shared<Ask>(Ask{.key = key,
                                  .application = "train",
                                  .shape = std::make_shared<const Resources>(amounts("memory:1") + claims.counted),
                                  .traits = std::make_shared<const Traits>(traits)}),
        node});
  }

  nlohmann::json get(const std::string& path) {
    return nlohmann::json::parse(fetch("/troupe/v1/partition/default" + path, {}).body);
  }
  std::string names(const std::string& query) {
    std::string all;
    for (const auto page = get("/devices?" + query); const auto& each : page.at("items"))
      all += each.value("name", "") + " ";
    return all;
  }
};

TEST_CASE_FIXTURE(DeviceTerminal, "troupe devices lists each device once, with its claims and pods") {
  CHECK("\n" + type({Command::Devices}) == R"(
NODE  POOL         DEVICE  DESCRIPTION  STATE    CLAIM     PODS
n1    gpu.io/n1    gpu-0   H100, 80Gi   held     ml/old    -
n1    gpu.io/n1    gpu-1   H100, 80Gi   held     ml/gpu    c
n1    gpu.io/n1    gpu-2   H100, 80Gi   tainted  -         -
n1    gpu.io/n1    part    H100, 80Gi   blocked  -         -
n1    gpu.io/n1    gpu-4   H100, 80Gi   free     -         -
-     net.io/rack  link    -            shared   ml/net    a and 1 more
                                                 ml/other  -
-     net.io/rack  far     -            free     -         -
)");
  CHECK(type({.command = Command::Devices, .node = "n9"}) ==
        "troupe: There is no node n9. `troupe nodes` lists them.\n");
  CHECK(type({.command = Command::Devices, .object = "x", .node = "n1"})
            .starts_with("troupe: There is no live application x."));
  CHECK(type({.command = Command::Devices, .status = "lost"}).find("state must be one of held,") != std::string::npos);
}

TEST_CASE_FIXTURE(DeviceTerminal, "devices are selected by node, application, state and text, and paged") {
  CHECK(names("node=n1") == "gpu-0 gpu-1 gpu-2 part gpu-4 link ");
  CHECK(names("node=n2") == "link far ");
  CHECK(names("application=train") == "gpu-1 link ");
  CHECK(names("application=idle").empty());
  CHECK(names("state=free,Shared") == "gpu-4 link far ");
  CHECK(names("search=h100&offset=3&limit=1") == "part ");
  put_pool("n2", {.key = "bad", .devices = {{"gpu.io", "twice"}}, .usable = false}, {});
  CHECK(names("state=unusable") == "twice ");
}

TEST_CASE_FIXTURE(DeviceTerminal, "the API gives a device's attributes and holders, and an allocation's devices") {
  const nlohmann::json devices = get("/devices?node=n1").at("items");
  CHECK(devices.at(2) == R"({"nodeID": "n1", "pool": "gpu.io/n1", "name": "gpu-2", "description": "H100, 80Gi",
      "state": "tainted", "attributes": {"model": "H100", "index": 1, "driver": "1.2.3"}, "capacity": {"memory": "80Gi"},
      "taints": [{"key": "hot", "value": "", "effect": "NoSchedule"}], "claims": []})"_json);
  CHECK(devices.at(5).at("claims").at(0) == R"({"claim": "ml/net", "share": {"speed": "1500m"}, "pods": [
      {"pod": "a", "applicationID": "train", "nodeID": "n1"}, {"pod": "b", "applicationID": "train", "nodeID": "n2"}]})"_json);
  const nlohmann::json allocations = get("/application/train").at("allocationList").at("items");
  CHECK(allocations.at(1).at("devices").at(0).at("name") == "link");
  CHECK(allocations.at(2).at("devices") == R"([{"pool": "gpu.io/n1", "name": "gpu-1", "claim": "ml/gpu"}])"_json);
}

TEST_CASE_FIXTURE(DeviceTerminal, "the commands shorten the names of device classes") {
  CHECK(type({Command::Apps}).ends_with("3 memory, 1 gpu.io device\n"));
  for (const Command command : {Command::Nodes, Command::Queues})
    CHECK(type({command}).find(" gpu.io devices") != std::string::npos);
}

}  // namespace
TEST_CASE_FIXTURE(DeviceTerminal,
                  "a team member sees that a device is held, but not by another tenant's claim or pod") {
  const auto member = std::make_shared<const TeamMember>(TeamMember{{"web"}});
  const std::string body =
      scheduler->api()
          .handle({.method = "GET", .target = "/troupe/v1/partition/default/devices", .member = member})
          .body;
  CHECK(body.find(R"("state":"held")") != std::string::npos);
  CHECK(body.find("ml/") == std::string::npos);
  CHECK(body.find("train") == std::string::npos);
}

}  // namespace troupe::client
