#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/model/constraints/node_rater.hpp"
#include "actors/planner/model/node_index.hpp"
#include "messages/devices/device_needs.hpp"

namespace troupe {

// What the nodes of one group have in common, besides their taints.
struct GroupKeys {
  std::vector<std::string> by_value;     // labels; sorted, as is the next
  std::vector<std::string> by_presence;  // labels that all have, or none
  std::vector<DeviceQueryPtr> queries;   // all have a matching device, or none
  std::vector<PreferredNodes> terms;     // they get the same weight from these
  std::vector<std::uint64_t> counters;   // their domains hold as many peers of these

  bool operator==(const GroupKeys&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const GroupKeys& self) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), self.by_value, self.by_presence, self.queries, self.terms, self.counters);
  }
};

// Divides the nodes into groups that one ask's preferences cannot tell apart.
//
// A coarse label has few values, as zones do, and the groups follow them. A fine label, such as the host name, would
// make too many groups. There most nodes rate alike, and the rest are exceptions: those that a term names, and those
// whose domain holds a peer.
class Grouping {
 public:
  // The search keeps to `domain`.
  Grouping(const NodeIndex& nodes, const NodeRater& rater, const NodeFilter& filter, const GangDomain& domain);

  // Groups that leave the exceptions aside. All asks that care about the same labels share them.
  const GroupKeys& shared_keys() const { return keys_; }
  // Groups that have no exceptions.
  GroupKeys exact_keys() const;
  // Those of `exact_keys`.
  const std::vector<const PeerCounter*>& fine_counters() const { return fine_counters_; }
  const PeerCounters& all_counters() const { return *rater_.counters; }
  bool is_coarse(const Topology& topology) const { return topology.domain_count() <= max_coarse_domains_; }

  std::size_t estimate_exceptions() const;
  // It may visit a node more than once.
  void visit_exceptions(absl::FunctionRef<void(NodeSlot)> visit) const;
  // Whether the ask can use no node of this node's group. False may be wrong.
  bool rules_out_group_of(NodeSlot slot) const;

 private:
  void add_counter(const PeerCounter& counter);
  void add_preferred(const Requirement& requirement);
  void add_if_coarse(const Topology& topology);
  bool is_by_value(const std::string& key) const;

  const NodeIndex& nodes_;
  const NodeRater& rater_;
  const NodeFilter& filter_;
  const GangDomain& domain_;
  std::size_t max_coarse_domains_;
  GroupKeys keys_;
  std::vector<const PeerCounter*> fine_counters_;
  std::vector<std::shared_ptr<const Topology>> named_topologies_;  // keeps `named_domains_` alive
  std::vector<Domain> named_domains_;
  std::vector<NodeSlot> named_nodes_;
};

}  // namespace troupe
