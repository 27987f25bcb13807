#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/change_log.hpp"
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
  // The same for the allocations' terms that only weigh in the choice among nodes.
  std::vector<PeerCounter*> swaying(const Traits& traits) const;
  bool any_sways() const { return swaying_allocations_ > 0; }
  // The nodes on which the count for a preference has changed, in trials too.
  const ChangeLog<NodeSlot>& preferred_changes() const { return preferred_changes_; }
  std::shared_ptr<Topology> topology(const std::string& key);
  // How often a node has come, gone or got other traits.
  std::uint64_t node_changes() const { return node_changes_; }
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
  // How often the count for a required rule has changed while waking was on.
  std::uint64_t changes() const { return changes_; }
  // Updates a changed node's domains. The caller counts its allocations out before, and in again after.
  void note_node(NodeSlot slot);
  // Counts the node itself out of the spreads' domains (`sign` -1), or in (1).
  void count_node(NodeSlot slot, int sign);

 private:
  // How many of a spread's nodes each of its domains has.
  struct SpreadDomains {
    std::shared_ptr<const Topology> topology;
    absl::flat_hash_map<Domain, int> nodes;

    void count(const SpreadNodes& spread_nodes, const ConstraintNode& entry, int sign);
  };

  void drop_unused();
  std::vector<PeerCounter*> terms_of_others(const Traits& traits, bool preferred) const;

  const ConstraintNodes& nodes_;
  absl::flat_hash_map<PeerQuery, std::shared_ptr<PeerCounter>> by_query_;
  std::map<std::string, std::shared_ptr<Topology>> topologies_;  // ordered, so that domains keep their bits
  absl::flat_hash_map<SpreadNodes, SpreadDomains> spread_domains_;
  PeerIndex index_;
  NodeMasks node_masks_;
  bool masks_are_stale_ = true;
  std::uint64_t last_id_ = 0;
  std::size_t next_sweep_ = 0;
  std::uint64_t changes_ = 0;
  bool waking_ = true;
  std::size_t next_topology_sweep_ = 0;
  std::size_t swaying_allocations_ = 0;
  ChangeLog<NodeSlot> preferred_changes_;
  std::uint64_t node_changes_ = 0;
};

}  // namespace troupe
