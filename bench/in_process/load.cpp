#include "bench/in_process/load.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "bench/workloads/cluster.hpp"
#include "runtime/submissions/kept_shapes.hpp"

namespace troupe::bench {
namespace {

constexpr std::size_t inputs_a_request = 1000;
constexpr std::size_t zones = 5;

Shape shape_for(const Size& size) {
  return intern_shape({{ResourceType::Vcore, size.vcore},
                       {ResourceType::Memory, size.memory},
                       {intern_resource_type("pods").value(), size.pods}});
}

void add_input(std::vector<troupe::Request>& requests, const std::string& partition, Input input) {
  if (requests.empty() || requests.back().inputs.size() == inputs_a_request) {
    requests.emplace_back(troupe::Request{partition}).inputs.reserve(inputs_a_request);
  }
  requests.back().inputs.push_back(std::move(input));
}

// The constraints of an application whose pods avoid each other's nodes and spread evenly over the zones.
TraitsPtr traits_of(const std::string& application) {
  const auto own_pods = [&](const char* topology) {
    return PeerTerm{
        .labels = {{"app", Requirement::Test::In, {application}}}, .scopes = {"bench"}, .topology = topology};
  };
  const auto constraints = std::make_shared<const Constraints>(
      Constraints{.anti_affinity = {own_pods("host")}, .spreads = {{own_pods("zone")}}});
  return std::make_shared<const Traits>(
      Traits{.constraints = constraints, .scope = "bench", .labels = {{"app", application}}});
}

}  // namespace

TypedLoad make_load(const std::string& workload, const Inputs& inputs, const std::string& partition) {
  const bool in_one_leaf = workload == "leaf";
  const bool has_peers = workload == "peers";
  if (!in_one_leaf && !has_peers && workload != "tenants") {
    throw std::invalid_argument("--in-process runs one of the workloads tenants, leaf and peers");
  }
  const std::int64_t nodes = inputs.scaled(5000, 20);
  const std::int64_t pods_each = in_one_leaf ? 5 : 10;
  TypedLoad load{.verdicts = nodes + nodes * 10 / pods_each, .pods = nodes * 10};

  const Shape capacity = shape_for(node_size);
  for (std::int64_t number = 0; number < nodes; ++number) {
    AddNode node{.node = node_id(number), .capacity = capacity};
    if (has_peers) {
      node.traits = std::make_shared<const NodeTraits>(
          NodeTraits{{{"host", node.node}, {"zone", std::to_string(number % zones)}}});
    }
    add_input(load.set_up, partition, std::move(node));
  }

  std::mt19937 rng(1);
  absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, Shape> shapes;
  std::int64_t pod = 0;
  for (const Application& each : team_applications(load.pods / pods_each)) {
    const ApplicationSpec spec{
        .name = each.id, .queue = in_one_leaf ? "root.org0.team0" : each.queue, .user = {each.user, {"staff"}}};
    add_input(load.set_up, partition, AddApplication{std::make_shared<const ApplicationSpec>(spec)});
    const TraitsPtr traits = has_peers ? traits_of(each.id) : nullptr;
    for (std::int64_t count = 0; count < pods_each; ++count) {
      const Size size = random_shape(rng);
      Shape& shape = shapes[{size.vcore, size.memory}];
      if (!shape) shape = shape_for(size);
      const troupe::Ask ask{
          .key = "pod-" + std::to_string(pod++), .application = each.id, .shape = shape, .traits = traits};
      add_input(load.asks, partition, PutAllocation{std::make_shared<troupe::Ask>(ask)});
    }
  }
  return load;
}

void check_placements(const std::vector<Placed>& placements) {
  const Shape capacity = shape_for(node_size);
  absl::flat_hash_set<std::string_view> keys;
  absl::flat_hash_map<NodeSlot, Resources> used;
  absl::flat_hash_set<std::pair<const Traits*, NodeSlot>> peers;
  absl::flat_hash_map<const Traits*, std::array<int, zones>> spread;
  for (const Placed& placed : placements) {
    const AskPtr& ask = placed.ask;
    const NodeRef& node = placed.node;
    if (!keys.insert(ask->key).second) throw Failure(ask->key + " was placed twice");
    used[node->slot] += ask->size();
    if (!used[node->slot].fits_in(*capacity)) throw Failure(node->name + " is overfilled");
    if (!ask->traits) continue;
    if (!peers.emplace(ask->traits.get(), node->slot).second) throw Failure(ask->key + " is beside a peer");
    auto& counts = spread[ask->traits.get()];
    const int in_its_zone = ++counts.at(std::stoul(node->name.substr(node->name.find('-') + 1)) % zones);
    if (in_its_zone > *std::min_element(counts.begin(), counts.end()) + 1)
      throw Failure(ask->key + " breaks its spread");
  }
}

}  // namespace troupe::bench
