#include "runtime/kubernetes/volumes/volume_matcher.hpp"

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

std::optional<std::vector<ClaimBinding>> VolumeMatcher::on_node(const Claims& claims, const Node& node) const {
  std::vector<ClaimBinding> bindings;
  for (const Claim* claim : claims) {
    const Volume* volume = nullptr;
    if (claim->selected_node.empty()) {
      volume = storage_cache_.prebound_to(*claim);
      if (volume == nullptr) volume = free_volume(*claim, node, bindings);
    } else if (claim->selected_node != node.name) {
      return std::nullopt;
    }
    if (volume != nullptr ? !passes(node, volume->affinity) : !can_provision(*claim, node)) return std::nullopt;
    bindings.push_back({claim, volume});
  }
  return bindings;
}

const Volume* VolumeMatcher::free_volume(const Claim& claim, const Node& node,
                                         const std::vector<ClaimBinding>& taken) const {
  const StorageIndex* index = storage_cache_.free_volumes(claim.terms.storage_class);
  if (index == nullptr) return nullptr;
  const StorageIndex::Item* found =
      index->smallest(node.traits->labels, claim.terms.bytes, [&](const std::string& name) {
        const Volume* volume = storage_cache_.volume(name);
        return suits(*volume, claim) && passes(node, volume->affinity) &&
               std::none_of(taken.begin(), taken.end(),
                            [&](const ClaimBinding& each) { return each.volume == volume; });
      });
  return found == nullptr ? nullptr : storage_cache_.volume(found->second);
}

bool VolumeMatcher::can_provision(const Claim& claim, const Node& node) const {
  const StorageClass& storage_class = class_of(claim);
  if (storage_class.provisioner.empty() || !passes(node, storage_class.topology)) return false;
  if (!storage_cache_.publishes_capacity(storage_class.provisioner)) return true;
  const StorageIndex* index = storage_cache_.free_capacity(storage_class.name);
  const auto reaches = [&](const std::string& key) { return passes(node, storage_cache_.capacity(key)->nodes); };
  return index != nullptr && index->smallest(node.traits->labels, claim.terms.bytes, reaches) != nullptr;
}

bool VolumeMatcher::only_topology_counts(const Claims& claims) const {
  return std::ranges::all_of(claims, [this](const Claim* claim) {
    const StorageClass& storage_class = class_of(*claim);
    return !has_chosen_storage(*claim) && !storage_class.provisioner.empty() &&
           storage_cache_.free_volumes(storage_class.name) == nullptr &&
           !storage_cache_.publishes_capacity(storage_class.provisioner);
  });
}

std::vector<NodeChoice> VolumeMatcher::choices_for(const Claims& claims) {
  std::vector<std::pair<StorageTerms, Selector>> demand;
  std::vector<NodeChoice> topologies;
  for (const Claim* claim : claims) {
    if (has_chosen_storage(*claim)) return {try_each_node(claims)};
    demand.emplace_back(claim->terms, claim->selector);
    topologies.push_back(class_of(*claim).topology);
  }
  if (only_topology_counts(claims)) return topologies;
  if (version_ != storage_cache_.availability_version() || known_.size() >= max_remembered_demands) known_.clear();
  version_ = storage_cache_.availability_version();
  const auto [known, is_new] = known_.try_emplace(std::move(demand));
  if (is_new) known->second = try_each_node(claims);
  return {known->second};
}

NodeChoice VolumeMatcher::try_each_node(const Claims& claims) {
  Requirement named{.of_name = true};
  const auto try_node = [&](const Node& node) {
    ++nodes_visited_;
    if (on_node(claims, node)) named.values.push_back(node.name);
  };
  const auto selected = std::ranges::find_if(claims, [](const Claim* claim) { return !claim->selected_node.empty(); });
  if (selected == claims.end()) {
    for (const auto& [name, node] : nodes_) try_node(node);
  } else if (const Node* node = find_in(nodes_, (*selected)->selected_node)) {
    try_node(*node);
  }
  std::sort(named.values.begin(), named.values.end());
  return {NodeRule::Volume, {{std::move(named)}}};
}

}  // namespace troupe::kube
