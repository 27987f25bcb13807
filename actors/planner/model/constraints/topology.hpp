#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "actors/planner/model/constraints/constraint_node.hpp"
#include "actors/planner/model/constraints/domain_mask.hpp"

namespace troupe {

// The nodes that share a value of one label, compared by address. Null for a node without the label.
using Domain = const std::pair<const std::string, absl::flat_hash_set<NodeSlot>>*;

inline constexpr std::size_t max_domains_with_bits = 20;

// Each node's domain under one label.
class Topology {
 public:
  struct DomainBit {
    Domain domain = nullptr;
    DomainMask bit = 0;
  };

  Topology(std::string key, const ConstraintNodes& nodes) : key_(std::move(key)) {
    for (NodeSlot slot = 0; slot < nodes.size(); ++slot) update(slot, nodes[slot]);
  }

  const std::string& key() const { return key_; }
  Domain operator[](NodeSlot slot) const { return by_slot_[slot]; }
  Domain find(const std::string& value) const {
    const auto known = domains_.find(value);
    return known == domains_.end() ? nullptr : &*known;
  }
  std::size_t domain_count() const { return domains_.size(); }
  // The nodes that have the label.
  std::size_t node_count() const { return node_count_; }
  // Only the topologies of required rules use up bits. Returns whether that is new for this one.
  bool want_bits() { return !std::exchange(wants_bits_, true); }
  // Each domain with its bit, as of the last `assign_bits`. Empty if there are too many domains.
  const std::vector<DomainBit>& domain_bits() const { return domain_bits_; }

  void update(NodeSlot slot, const ConstraintNode& entry) {
    if (slot >= by_slot_.size()) by_slot_.resize(slot + 1);
    if (const Domain old = std::exchange(by_slot_[slot], nullptr)) {
      const auto known = domains_.find(old->first);
      known->second.erase(slot);
      --node_count_;
      if (known->second.empty()) domains_.erase(known);
    }
    if (const std::string* value = entry.node ? find_label(entry.traits->labels, key_) : nullptr) {
      auto& domain = *domains_.try_emplace(*value).first;
      domain.second.insert(slot);
      ++node_count_;
      by_slot_[slot] = &domain;
    }
  }

  // If the domains are few, gives each the next bit, and sets that bit in the masks of its nodes.
  void assign_bits(std::vector<DomainMask>& nodes, DomainMask& next) {
    domain_bits_.clear();
    if (!wants_bits_ || domains_.size() > max_domains_with_bits) return;
    for (NodeSlot slot = 0; slot < by_slot_.size(); ++slot) {
      const Domain domain = by_slot_[slot];
      auto known = std::find_if(domain_bits_.begin(), domain_bits_.end(),
                                [&](const DomainBit& each) { return each.domain == domain; });
      if (known == domain_bits_.end())
        known = domain_bits_.insert(
            known, {domain, std::exchange(next, std::max<DomainMask>(next << 1U & topology_domains, 1))});
      nodes[slot] |= known->bit;
    }
  }

 private:
  std::string key_;
  absl::node_hash_map<std::string, absl::flat_hash_set<NodeSlot>> domains_;
  std::size_t node_count_ = 0;
  bool wants_bits_ = false;
  std::vector<Domain> by_slot_;
  std::vector<DomainBit> domain_bits_;
};

}  // namespace troupe
