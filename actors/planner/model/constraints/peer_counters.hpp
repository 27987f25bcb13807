#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/constraints/peer_index.hpp"

namespace troupe {

// Every counter that is in use, kept up to date as allocations come and go. Equal queries share one.
class PeerCounters {
 public:
  explicit PeerCounters(const ConstraintNodes& nodes, std::uint64_t masks_version = 0)
      : nodes_(nodes), node_masks_{masks_version} {}

  std::shared_ptr<PeerCounter> get(PeerQuery query);
  // The counters of the allocations' anti-affinity terms that match these traits, in a fixed order.
  std::vector<PeerCounter*> repelling(const Traits& traits) const;
  // Brings a spread's number of domains up to date.
  std::size_t count_domains(PeerCounter& spread);
  // Returns the nodes' domain masks, after bringing them up to date.
  const NodeMasks& node_masks();
  std::uint64_t masks_version() const { return node_masks_.version; }

  // These return whether an ask that waits for some counter may now pass. `add` comes before the node lists the
  // allocation.
  bool add(IndexedAllocation& allocation);
  bool remove(const IndexedAllocation& allocation);
  bool count(const IndexedAllocation& allocation, int sign);
  // While waking is off, those three return false, and no waiting ask is retried.
  void set_waking(bool waking) { waking_ = waking; }
  // How often any count has changed while waking was on.
  std::uint64_t changes() const { return changes_; }
  // Updates a changed node's domains. The caller counts its allocations out before, and in again after.
  void note_node(NodeSlot slot);

 private:
  void drop_unused();

  const ConstraintNodes& nodes_;
  absl::flat_hash_map<PeerQuery, std::shared_ptr<PeerCounter>> by_query_;
  std::map<std::string, std::shared_ptr<Topology>> topologies_;  // ordered, so that domains keep their bits
  absl::flat_hash_map<SpreadNodes, std::size_t> domain_counts_;
  PeerIndex index_;
  NodeMasks node_masks_;
  bool masks_are_stale_ = true;
  std::uint64_t last_id_ = 0;
  std::size_t next_sweep_ = 0;
  std::uint64_t changes_ = 0;
  bool waking_ = true;
};

}  // namespace troupe
