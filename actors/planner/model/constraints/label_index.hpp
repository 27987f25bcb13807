#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "actors/planner/model/constraints/constraint_node.hpp"

namespace troupe {

// A label's key and value. Two labels may share one, which only adds nodes that then fail their check.
using LabelHash = std::size_t;

inline LabelHash hash_of_label(std::string_view key, std::string_view value) { return absl::HashOf(key, value); }

// The few nodes that have one of the labels which an ask's selector or affinity requires. No other node can pass.
struct SelectedNodes {
  std::size_t choice = 0;  // the place of that rule in the ask's NodeNeeds
  std::vector<LabelHash> labels;
  std::vector<NodeSlot> slots;  // in order
};

// The nodes by their labels, so that an ask for a small pool need not be checked against the rest of the cluster.
class LabelIndex {
 public:
  // Adds the node (`sign` 1), or takes it out (-1).
  void count(NodeSlot slot, const NodeTraits& traits, int sign);
  // Null unless labels narrow the choice down to a small part of the cluster.
  std::unique_ptr<const SelectedNodes> select(const NodeNeeds& needs) const;

 private:
  struct Labels {
    std::vector<LabelHash> any_of;
    std::size_t nodes = 0;
  };

  std::optional<Labels> labels_required_by(const NodeChoice& choice) const;
  Labels labels_of(const Requirement& requirement) const;

  absl::flat_hash_map<LabelHash, absl::btree_set<NodeSlot>> by_label_;
  std::size_t nodes_ = 0;
};

}  // namespace troupe
