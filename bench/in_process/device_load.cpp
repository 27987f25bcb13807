#include "bench/in_process/device_load.hpp"

#include <array>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "bench/workloads/cluster.hpp"
#include "messages/devices/device_inputs.hpp"
#include "messages/devices/device_needs.hpp"
#include "messages/devices/device_selector.hpp"
#include "messages/placed_ask.hpp"
#include "messages/quantity.hpp"

namespace troupe::bench {
namespace {

constexpr const char* gpu_driver = "gpu.example.com";
constexpr std::int64_t devices_a_node = 8;
constexpr std::int64_t devices_a_socket = 4;
constexpr std::int64_t node_kinds = 4;
constexpr std::int64_t pods_an_application = 5;

// Of one model. All models are in one class, so only the selector keeps a pod from most nodes that have room.
struct DevicePodKind {
  std::string_view model;
  std::int64_t devices = 1;
  std::int64_t pods = 0;  // for each four nodes
  const char* selector = nullptr;
};

constexpr auto device_pod_kinds = std::to_array<DevicePodKind>(
    {{"A100", 1, 8, "device.attributes['gpu.example.com'].model == 'A100'"},
     {"H100", 2, 4, "cel.bind(gpu, device.attributes['gpu.example.com'], has(gpu.model) && gpu.model == 'H100')"},
     {"H200", 8, 1, "device.capacity['gpu.example.com'].memory.isGreaterThan(quantity('100Gi'))"},
     {"L4", 1, 4, "device.attributes['gpu.example.com'].model.lowerAscii().matches('^l[0-9]+$')"},
     {"T4", 1, 4, "device.attributes['gpu.example.com'].model.startsWith('T')"}});

// Every fourth node has two models.
std::string_view model_of(std::int64_t node, std::int64_t device) {
  const std::int64_t kind = node % node_kinds;
  return device_pod_kinds.at(kind + (kind == node_kinds - 1 ? device % 2 : 0)).model;
}

// The two devices of a pair must be on one socket.
ConstraintsPtr needs_of(const DevicePodKind& kind, const DeviceClass& gpus) {
  DeviceQuery query = *gpus.query;
  query.id += 1 + (&kind - device_pod_kinds.data());
  query.selectors.push_back(std::make_shared<const DeviceSelector>(kind.selector));
  ClaimNeeds claim{{{{std::string(kind.model), std::make_shared<const DeviceQuery>(query), gpus.types, kind.devices}}}};
  if (kind.devices == 2) claim.rules.push_back({.attribute = fmt::format("{}/socket", gpu_driver)});
  return std::make_shared<const Constraints>(
      Constraints{.devices = std::make_shared<const DeviceNeeds>(DeviceNeeds{{claim}})});
}

Shape shape_with(const ConstraintsPtr& needs) {
  return std::make_shared<const Resources>(*shape_for(standard_pod) + least_count_of(needs->devices->claims.front()));
}

troupe::Ask ask_with_claim(const std::string& key, const Shape& shape, const ConstraintsPtr& needs) {
  const DeviceClaims claims{{key}, least_count_of(needs->devices->claims.front())};
  const Traits traits{.constraints = needs, .claims = std::make_shared<const DeviceClaims>(claims)};
  return {.key = key, .shape = shape, .traits = std::make_shared<const Traits>(traits)};
}

}  // namespace

DeviceClass gpu_class() {
  const auto of_the_driver = std::make_shared<const DeviceSelector>(fmt::format("device.driver == '{}'", gpu_driver));
  return {std::make_shared<const DeviceQuery>(DeviceQuery{1, {of_the_driver}}),
          {intern_resource_type("gpu.deviceclass.resource.k8s.io/devices").value()}};
}

PutDevicePool pool_of(std::int64_t node) {
  DevicePool pool{.key = node_id(node)};
  for (std::int64_t index = 0; index < devices_a_node; ++index) {
    const std::string model(model_of(node, index));
    pool.devices.push_back({gpu_driver,
                            std::to_string(index),
                            {{"model", model}, {"index", index}, {"socket", index / devices_a_socket}},
                            {{"memory", {Nanos{model == "H200" ? 141 : 80} * gib * nanos_per_unit}}}});
  }
  return {pool.key, pool.key, std::make_shared<const DevicePool>(pool)};
}

A100Pods::A100Pods(const DeviceClass& gpus, std::vector<Toleration> tolerations) {
  Constraints needs = *needs_of(device_pod_kinds.front(), gpus);
  needs.node.tolerations = std::move(tolerations);
  needs_ = std::make_shared<const Constraints>(std::move(needs));
  shape_ = shape_with(needs_);
}

troupe::Ask A100Pods::ask(const std::string& key) const { return ask_with_claim(key, shape_, needs_); }

TypedLoad make_device_load(const Inputs& inputs, const std::string& partition) {
  const std::int64_t laps = inputs.scaled(1000 / node_kinds / pods_an_application, 1);
  TypedLoad load{.verdicts = laps * pods_an_application * node_kinds};
  const DeviceClass gpus = gpu_class();
  add_input(load.set_up, partition, SetDeviceClasses{std::make_shared<const std::vector<DeviceClass>>(1, gpus)});
  for (std::int64_t node = 0; node < load.verdicts; ++node) {
    add_input(load.set_up, partition, AddNode{.node = node_id(node), .capacity = shape_for(node_size)});
    add_input(load.set_up, partition, pool_of(node));
  }

  std::vector<std::pair<Shape, ConstraintsPtr>> turns;
  for (const DevicePodKind& kind : device_pod_kinds) {
    const ConstraintsPtr needs = needs_of(kind, gpus);
    turns.insert(turns.end(), kind.pods, {shape_with(needs), needs});
  }
  std::size_t turn = 0;
  for (const Application& each : team_applications(laps * std::ssize(turns))) {
    const ApplicationSpec spec{.name = each.id, .queue = each.queue, .user = {each.user, {"staff"}}};
    add_input(load.set_up, partition, AddApplication{std::make_shared<const ApplicationSpec>(spec)});
    ++load.verdicts;
    const auto& [shape, needs] = turns[turn++ % turns.size()];
    for (std::int64_t count = 0; count < pods_an_application; ++count) {
      troupe::Ask ask = ask_with_claim("pod-" + std::to_string(load.pods++), shape, needs);
      ask.application = each.id;
      add_input(load.asks, partition, PutAllocation{std::make_shared<troupe::Ask>(ask)});
    }
  }
  return load;
}

void check_devices(const std::vector<Placed>& placements) {
  absl::flat_hash_set<std::pair<NodeSlot, std::int64_t>> given;
  for (const Placed& placed : placements) {
    const troupe::Ask& ask = *placed.ask;
    if (!needs_devices(ask)) continue;
    const DeviceOption& wanted = ask.traits->constraints->devices->claims.at(0).requests.at(0).at(0);
    if (!ask.traits->picks || ask.traits->picks->devices.size() != wanted.count)
      throw Failure(ask.key + " lacks devices");
    const std::int64_t node = std::stol(placed.node->name.substr(placed.node->name.find('-') + 1));
    absl::flat_hash_set<std::int64_t> sockets;
    for (const DevicePick& pick : ask.traits->picks->devices) {
      const std::int64_t device = std::stol(pick.hold.device);
      if (pick.pool != placed.node->name || model_of(node, device) != wanted.name)
        throw Failure(ask.key + " has a wrong device");
      if (!given.emplace(placed.node->slot, device).second) throw Failure(ask.key + " has a device that is taken");
      sockets.insert(device / devices_a_socket);
    }
    if (wanted.count == 2 && sockets.size() > 1) throw Failure(ask.key + " has devices on two sockets");
  }
}

}  // namespace troupe::bench
