#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/flavor.hpp"
#include "messages/node.hpp"

namespace troupe {

// The flavors that a node must and must not have.
struct FlavorRule {
  FlavorSet none_of = 0;
  FlavorSet all_of = 0;
  FlavorSet any_of = 0;  // with none, it asks for nothing

  bool admits(FlavorSet node) const {
    return (node & none_of) == 0 && (node & all_of) == all_of && (any_of == 0 || (node & any_of) != 0);
  }
  bool empty() const { return *this == FlavorRule(); }
  bool operator==(const FlavorRule&) const = default;
};

// A partition's flavors, and those of each node. Nodes with the same flavors are one group, and groups are few.
class FlavorIndex {
 public:
  struct Group {
    FlavorsPtr flavors;
    std::size_t nodes = 0;
  };
  // What a flavored type stands for.
  struct Meaning {
    ResourceType plain{};
    FlavorSet flavor = 0;
  };

  // Returns whether they differ from the present ones. If so, it has forgotten all nodes.
  bool configure(const std::vector<Flavor>& flavors);
  // Matches the node's labels or else its attributes. Returns whether its flavors have changed.
  bool put_node(const NodeIdentity& node, const NodeTraitsPtr& traits);
  void remove_node(NodeSlot slot);

  bool empty() const { return flavors_.empty(); }
  const std::vector<Flavor>& flavors() const { return flavors_; }
  // Changes when a FlavorSet comes to mean other flavors.
  std::uint64_t version() const { return version_; }
  const std::map<FlavorSet, Group>& groups() const { return groups_; }
  const FlavorsPtr& of(NodeSlot slot) const;
  FlavorSet set_of(NodeSlot slot) const { return slot < nodes_.size() ? nodes_[slot].set : 0; }
  FlavorsPtr combine(FlavorSet set) const;

  // Null for a plain type.
  const Meaning* meaning_of(ResourceType type) const;
  // The flavors that the quota names for some type of `size`.
  FlavorSet named_in(const Resources& quota, const Resources& size) const;
  Resources plain_part(const Resources& charge) const { return part_of(charge, false); }
  Resources flavored_part(const Resources& charge) const { return part_of(charge, true); }

 private:
  struct OfNode {
    bool known = false;
    FlavorSet set = 0;
    FlavorsPtr flavors;
  };

  Resources part_of(const Resources& charge, bool flavored) const;

  std::vector<Flavor> flavors_;
  absl::flat_hash_map<ResourceType, Meaning> meanings_;
  std::map<FlavorSet, Group> groups_;  // only those with nodes
  std::vector<OfNode> nodes_;          // by slot
  std::uint64_t version_ = 0;
};

}  // namespace troupe
