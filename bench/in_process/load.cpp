#include "bench/in_process/load.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "bench/workloads/cluster.hpp"
#include "messages/devices/device_needs.hpp"
#include "runtime/submissions/kept_shapes.hpp"

namespace troupe::bench {
namespace {

constexpr std::size_t inputs_a_request = 1000;
constexpr std::size_t zones = 5;
constexpr std::array disks{"hdd", "ssd", "nvme"};
constexpr const char* service = "service";  // the label that the pods of many applications share

PeerTerm pods_of(const std::string& application, const char* topology) {
  return {.labels = {{"app", Requirement::Test::In, {application}}}, .scopes = {"bench"}, .topology = topology};
}

TraitsPtr traits_of(const std::string& application, Constraints constraints) {
  return std::make_shared<const Traits>(
      Traits{.constraints = std::make_shared<const Constraints>(std::move(constraints)),
             .scope = "bench",
             .labels = {{"app", application}}});
}

// The application's pods avoid each other's nodes and spread evenly over the zones.
Constraints rules_about_peers(const std::string& application) {
  return {.anti_affinity = {pods_of(application, "host")}, .spreads = {{pods_of(application, "zone")}}};
}

// The same as preferences.
Constraints preferences_about_peers(const std::string& application) {
  return {.preferred = {.peers = {{-100, pods_of(application, "host")}}, .spreads = {{pods_of(application, "zone")}}}};
}

// Every tenth application is part of one service, which grows with the cluster. The others prefer a kind of disk too.
TraitsPtr preferences_of(const std::string& application, std::size_t number) {
  static const TraitsPtr of_service = traits_of(service, preferences_about_peers(service));
  if (number % 10 == 0) return of_service;
  Constraints constraints = preferences_about_peers(application);
  constraints.preferred.nodes = {{50, {{"disk", Requirement::Test::In, {disks.at(number % disks.size())}}}}};
  return traits_of(application, std::move(constraints));
}

NodeTraitsPtr traits_of_node(std::int64_t number, bool for_preferences) {
  NodeTraits traits{{{"host", node_id(number)}, {"zone", std::to_string(number % zones)}}};
  if (for_preferences) {
    traits.labels.emplace(traits.labels.begin(), "disk", disks.at(number % disks.size()));
    if (number % 7 == 0) traits.soft_taints.push_back({"spot", "", "PreferNoSchedule"});
  }
  return std::make_shared<const NodeTraits>(std::move(traits));
}

void check_node_preferences(const troupe::Ask& ask, std::int64_t node) {
  const Preferences& preferred = ask.traits->constraints->preferred;
  if (preferred == Preferences()) return;
  const NodeTraitsPtr traits = traits_of_node(node, true);
  const auto is_met = [&](const PreferredNodes& term) { return matches(term.selector, traits->labels); };
  if (!traits->soft_taints.empty() || !std::ranges::all_of(preferred.nodes, is_met))
    throw Failure(ask.key + " is on a node that it does not prefer");
}

}  // namespace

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

TypedLoad make_load(const std::string& workload, const Inputs& inputs, const std::string& partition) {
  const bool in_one_leaf = workload == "leaf";
  const bool has_peers = workload == "peers";
  const bool has_preferences = workload == "preferences";
  if (!in_one_leaf && !has_peers && !has_preferences && workload != "tenants") {
    throw std::invalid_argument(
        "--in-process runs one of the workloads tenants, leaf, peers, preferences, devices and lived-in");
  }
  // With fewer nodes, not every preference could be met.
  const std::int64_t nodes = inputs.scaled(5000, has_preferences ? 105 : 20);
  const std::int64_t pods_each = in_one_leaf ? 5 : 10;
  TypedLoad load{.verdicts = nodes + nodes * 10 / pods_each, .pods = nodes * 10};

  const Shape capacity = shape_for(node_size);
  for (std::int64_t number = 0; number < nodes; ++number) {
    AddNode node{.node = node_id(number), .capacity = capacity};
    if (has_peers || has_preferences) node.traits = traits_of_node(number, has_preferences);
    add_input(load.set_up, partition, std::move(node));
  }

  std::mt19937 rng(1);
  absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, Shape> shapes;
  std::int64_t pod = 0;
  for (const Application& each : team_applications(load.pods / pods_each)) {
    const ApplicationSpec spec{
        .name = each.id, .queue = in_one_leaf ? "root.org0.team0" : each.queue, .user = {each.user, {"staff"}}};
    add_input(load.set_up, partition, AddApplication{std::make_shared<const ApplicationSpec>(spec)});
    TraitsPtr traits;
    if (has_peers) traits = traits_of(each.id, rules_about_peers(each.id));
    if (has_preferences) traits = preferences_of(each.id, static_cast<std::size_t>(pod / pods_each));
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
    if (ask->traits && ask->traits->picks) used[node->slot] -= ask->traits->picks->counted;  // see check_devices
    if (!used[node->slot].fits_in(*capacity)) throw Failure(node->name + " is overfilled");
    if (!ask->traits || ask->traits->claims) continue;
    const std::int64_t number = std::stol(node->name.substr(node->name.find('-') + 1));
    check_node_preferences(*ask, number);
    if (*find_label(ask->traits->labels, "app") == service) continue;
    if (!peers.emplace(ask->traits.get(), node->slot).second) throw Failure(ask->key + " is beside a peer");
    auto& counts = spread[ask->traits.get()];
    const int in_its_zone = ++counts.at(number % zones);
    if (in_its_zone > *std::min_element(counts.begin(), counts.end()) + 1)
      throw Failure(ask->key + " breaks its spread");
  }
}

}  // namespace troupe::bench
