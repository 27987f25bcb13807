#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/domain_index.hpp"
#include "actors/planner/model/grouping.hpp"

namespace troupe {

// The nodes in groups by some keys, each group in node order. It follows the model's changes when it is next used.
class NodeGroups {
 public:
  explicit NodeGroups(GroupKeys keys) : keys_(std::move(keys)) {}

  // How many nodes `catch_up` would list again.
  std::size_t lag(const NodeIndex& nodes) const;
  // The grouping must be one that gave the keys.
  const std::vector<DomainIndex::Group>& catch_up(const NodeIndex& nodes, const Grouping& grouping);

 private:
  void follow_counters(const NodeIndex& nodes, const Grouping& grouping);
  void regroup(const NodeIndex& nodes, NodeSlot slot);
  Tags signature_of(const NodeIdentity& node, const NodeRoom& room) const;
  int& count_at(NodeSlot slot, std::size_t counter) { return counts_[slot * keys_.counters.size() + counter]; }

  GroupKeys keys_;
  DomainIndex index_{std::vector<std::string>()};
  std::vector<int> counts_;                                  // by slot and counter, as the nodes are grouped
  std::vector<std::shared_ptr<const NodeDevices>> devices_;  // the same, by slot; empty without queries
  std::uint64_t nodes_position_ = 0;
  std::uint64_t counts_position_ = 0;
  std::uint64_t node_changes_ = 0;
};

// Keeps the NodeGroups that were used last. It changes no answer, so a copy starts empty.
class NodeGroupCache {
 public:
  struct Found {
    const std::vector<DomainIndex::Group>* groups = nullptr;  // valid until the next call
    bool has_exceptions = true;
  };

  NodeGroupCache() = default;
  NodeGroupCache(const NodeGroupCache& /*other*/) {}
  NodeGroupCache& operator=(const NodeGroupCache&) = delete;
  ~NodeGroupCache() = default;

  // The shared groups, until rating their exceptions one by one has cost as much as exact groups would.
  Found find(const NodeIndex& nodes, const Grouping& grouping);

 private:
  struct Kept {
    std::unique_ptr<NodeGroups> groups;
    std::uint64_t last_use = 0;
  };

  bool are_exact_groups_due(const NodeIndex& nodes, const GroupKeys& keys, std::size_t exceptions);
  NodeGroups& get(const GroupKeys& keys);

  absl::flat_hash_map<GroupKeys, Kept> kept_;
  absl::flat_hash_map<GroupKeys, std::size_t> exceptions_rated_;  // since those exact groups were last used
  std::uint64_t uses_ = 0;
};

}  // namespace troupe
