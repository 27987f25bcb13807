#pragma once

#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "actors/partition/constraints/host.hpp"

namespace troupe {

// The nodes that share a value of one label, compared by address. Null for a node without the label.
using Domain = const std::pair<const std::string, std::size_t>*;

// Each node's domain under one label.
class Topology {
 public:
  Topology(std::string key, const Hosts& hosts) : key_(std::move(key)) {
    for (NodeSlot slot = 0; slot < hosts.size(); ++slot) update(slot, hosts[slot]);
  }

  Domain operator[](NodeSlot slot) const { return by_slot_[slot]; }

  void update(NodeSlot slot, const Host& host) {
    if (slot >= by_slot_.size()) by_slot_.resize(slot + 1);
    if (const Domain old = std::exchange(by_slot_[slot], nullptr)) {
      const auto known = sizes_.find(old->first);
      if (--known->second == 0) sizes_.erase(known);
    }
    if (const std::string* value = host.node ? find_label(host.traits->labels, key_) : nullptr) {
      auto& domain = *sizes_.try_emplace(*value).first;
      ++domain.second;
      by_slot_[slot] = &domain;
    }
  }

 private:
  std::string key_;
  absl::node_hash_map<std::string, std::size_t> sizes_;
  std::vector<Domain> by_slot_;
};

}  // namespace troupe
