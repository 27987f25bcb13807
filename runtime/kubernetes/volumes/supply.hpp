#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/volumes/inventory.hpp"

namespace troupe::kube {

// How one claim is to get its volume.
struct Pledge {
  const Claim* claim = nullptr;
  const Volume* volume = nullptr;  // null: one is provisioned
};

// Where a pod's open claims can get volumes, all together.
class Supply {
 public:
  using Claims = std::vector<const Claim*>;

  Supply(const Inventory& inventory, const Table<Node>& nodes) : inventory_(inventory), nodes_(nodes) {}

  // Each claim in turn takes the smallest free volume that suits it, and otherwise is provisioned.
  std::optional<std::vector<Pledge>> on_node(const Claims& claims, const Node& node) const;
  // The nodes on which that succeeds.
  std::vector<NodeChoice> choices_for(const Claims& claims);

 private:
  const StorageClass& class_of(const Claim& claim) const {
    return *inventory_.storage_class(claim.terms.storage_class);
  }
  bool is_pledged(const Claim& claim) const {
    return !claim.selected_node.empty() || inventory_.promised_to(claim) != nullptr;
  }
  const Volume* free_volume(const Claim& claim, const Node& node, const std::vector<Pledge>& taken) const;
  bool can_provision(const Claim& claim, const Node& node) const;
  NodeChoice try_each_node(const Claims& claims) const;

  const Inventory& inventory_;
  const Table<Node>& nodes_;
  std::uint64_t version_ = 0;
  absl::flat_hash_map<std::vector<std::pair<StorageTerms, Selector>>, NodeChoice> known_;  // at that version
};

inline bool passes(const Node& node, const NodeChoice& choice) { return matches(choice, *node.traits, node.name); }

}  // namespace troupe::kube
