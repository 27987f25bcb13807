#include "runtime/kubernetes/volumes/supply.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

constexpr std::size_t max_remembered_demands = 256;

bool suits(const Volume& volume, const Claim& claim) {
  const StorageTerms& has = volume.terms;
  const StorageTerms& wants = claim.terms;
  return has.block == wants.block && has.attributes_class == wants.attributes_class &&
         std::includes(has.access_modes.begin(), has.access_modes.end(), wants.access_modes.begin(),
                       wants.access_modes.end()) &&
         matches(claim.selector, volume.labels);
}

}  // namespace

std::optional<std::vector<Pledge>> Supply::on_node(const Claims& claims, const Node& node) const {
  std::vector<Pledge> pledges;
  for (const Claim* claim : claims) {
    const Volume* volume = nullptr;
    if (claim->selected_node.empty()) {
      volume = inventory_.promised_to(*claim);
      if (volume == nullptr) volume = free_volume(*claim, node, pledges);
    } else if (claim->selected_node != node.name) {
      return std::nullopt;
    }
    if (volume != nullptr ? !passes(node, volume->affinity) : !can_provision(*claim, node)) return std::nullopt;
    pledges.push_back({claim, volume});
  }
  return pledges;
}

const Volume* Supply::free_volume(const Claim& claim, const Node& node, const std::vector<Pledge>& taken) const {
  const Shelves* shelves = inventory_.free_volumes(claim.terms.storage_class);
  if (shelves == nullptr) return nullptr;
  const Shelves::Item* found = shelves->smallest(node.traits->labels, claim.terms.bytes, [&](const std::string& name) {
    const Volume* volume = inventory_.volume(name);
    return suits(*volume, claim) && passes(node, volume->affinity) &&
           std::none_of(taken.begin(), taken.end(), [&](const Pledge& each) { return each.volume == volume; });
  });
  return found == nullptr ? nullptr : inventory_.volume(found->second);
}

bool Supply::can_provision(const Claim& claim, const Node& node) const {
  const StorageClass& storage_class = class_of(claim);
  if (storage_class.provisioner.empty() || !passes(node, storage_class.topology)) return false;
  if (!inventory_.publishes_capacity(storage_class.provisioner)) return true;
  const Shelves* shelves = inventory_.free_capacity(storage_class.name);
  const auto reaches = [&](const std::string& key) { return passes(node, inventory_.capacity(key)->nodes); };
  return shelves != nullptr && shelves->smallest(node.traits->labels, claim.terms.bytes, reaches) != nullptr;
}

std::vector<NodeChoice> Supply::choices_for(const Claims& claims) {
  std::vector<std::pair<StorageTerms, Selector>> demand;
  std::vector<NodeChoice> topologies;
  for (const Claim* claim : claims) {
    if (is_pledged(*claim)) return {try_each_node(claims)};
    demand.emplace_back(claim->terms, claim->selector);
    const StorageClass& storage_class = class_of(*claim);
    const bool only_topology_counts = !storage_class.provisioner.empty() &&
                                      inventory_.free_volumes(storage_class.name) == nullptr &&
                                      !inventory_.publishes_capacity(storage_class.provisioner);
    if (only_topology_counts) topologies.push_back(storage_class.topology);
  }
  if (topologies.size() == claims.size()) return topologies;

  if (version_ != inventory_.supply_version() || known_.size() >= max_remembered_demands) known_.clear();
  version_ = inventory_.supply_version();
  const auto [known, is_new] = known_.try_emplace(std::move(demand));
  if (is_new) known->second = try_each_node(claims);
  return {known->second};
}

NodeChoice Supply::try_each_node(const Claims& claims) const {
  Requirement named{.of_name = true};
  for (const auto& [name, node] : nodes_) {
    if (on_node(claims, node)) named.values.push_back(name);
  }
  std::sort(named.values.begin(), named.values.end());
  return {NodeRule::Volume, {{std::move(named)}}};
}

}  // namespace troupe::kube
