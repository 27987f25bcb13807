#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/volumes/storage_cache.hpp"

namespace troupe::kube {

// How one claim is to get its volume.
struct ClaimBinding {
  const Claim* claim = nullptr;
  const Volume* volume = nullptr;  // null: one is provisioned
};

// Finds the nodes on which all of a pod's unbound claims can get volumes.
class VolumeMatcher {
 public:
  using Claims = std::vector<const Claim*>;

  VolumeMatcher(const StorageCache& storage_cache, const Table<Node>& nodes)
      : storage_cache_(storage_cache), nodes_(nodes) {}

  // Each claim in turn takes the smallest free volume that suits it, or else is provisioned. Nothing if one can do
  // neither.
  std::optional<std::vector<ClaimBinding>> on_node(const Claims& claims, const Node& node) const;
  // Constraints that match the nodes on which on_node() succeeds.
  std::vector<NodeChoice> choices_for(const Claims& claims);
  // Whether those are just the topologies of the claims' classes, and so do not change with the nodes.
  bool only_topology_counts(const Claims& claims) const;
  std::uint64_t nodes_visited() const { return nodes_visited_; }

 private:
  const StorageClass& class_of(const Claim& claim) const {
    return *storage_cache_.storage_class(claim.terms.storage_class);
  }
  bool has_chosen_storage(const Claim& claim) const {
    return !claim.selected_node.empty() || storage_cache_.prebound_to(claim) != nullptr;
  }
  const Volume* free_volume(const Claim& claim, const Node& node, const std::vector<ClaimBinding>& taken) const;
  bool can_provision(const Claim& claim, const Node& node) const;
  NodeChoice try_each_node(const Claims& claims);

  const StorageCache& storage_cache_;
  const Table<Node>& nodes_;
  std::uint64_t nodes_visited_ = 0;
  std::uint64_t version_ = 0;
  absl::flat_hash_map<std::vector<std::pair<StorageTerms, Selector>>, NodeChoice> known_;  // valid for `version_`
};

inline bool passes(const Node& node, const NodeChoice& choice) { return matches(choice, *node.traits, node.name); }

}  // namespace troupe::kube
