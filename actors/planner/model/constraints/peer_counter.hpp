#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/constraints/topology.hpp"

// NOLINTBEGIN(readability-identifier-naming): AbslHashValue
namespace troupe {

// The nodes that make up the domains of a spread.
struct SpreadNodes {
  std::string topology;
  NodeNeeds needs;  // includes having the topology label of each of the ask's spreads
  bool honours_taints = false;

  bool includes(const ConstraintNode& entry) const;
  bool operator==(const SpreadNodes&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const SpreadNodes& self) {
    return Hash::combine(std::move(hash), self.topology, self.needs, self.honours_taints);
  }
};

// Which allocations a PeerCounter counts. For OthersAntiAffinity, those that have the term, not those that match it.
struct PeerQuery {
  NodeRule rule = NodeRule::Affinity;
  std::vector<PeerTerm> all_of;
  SpreadNodes spread_nodes;  // only a spread has more than the topology
  bool preferred = false;    // it only weighs in the choice among nodes
  std::int32_t weight = 0;   // of a term by which running allocations sway others

  bool matches(const Traits& traits) const;
  bool operator==(const PeerQuery&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const PeerQuery& self) {
    return Hash::combine(std::move(hash), self.rule, self.all_of, self.spread_nodes, self.preferred, self.weight);
  }
};

// The queries that the constraints need. Those of the spreads come first, in the spreads' order.
std::vector<PeerQuery> peer_queries_of(const Constraints& constraints);
// Those that its preferences need: for the spreads, and then for the peers.
std::vector<PeerQuery> preference_queries_of(const Constraints& constraints);
// The terms by which an allocation draws or repels the asks that match them.
std::vector<PeerQuery> swaying_queries_of(const Constraints& constraints);

// How many allocations of one query each domain holds.
class PeerCounter {
 public:
  PeerCounter(PeerQuery query, std::shared_ptr<const Topology> topology, std::uint64_t id)
      : query_(std::move(query)), topology_(std::move(topology)), id_(id) {}

  const PeerQuery& query() const { return query_; }
  NodeRule rule() const { return query_.rule; }
  std::uint64_t id() const { return id_; }
  const Topology& topology() const { return *topology_; }
  Domain domain_of(NodeSlot node) const { return (*topology_)[node]; }

  bool counts(const IndexedAllocation& allocation, const ConstraintNode& entry) const;
  // Counts an allocation in or out. Returns whether an ask may now pass where it failed.
  bool count(NodeSlot node, int sign);

  int in(Domain domain) const {
    const auto known = counts_.find(domain);
    return known == counts_.end() ? 0 : known->second;
  }
  // In the node's domain.
  int on(NodeSlot node) const { return in(domain_of(node)); }
  // The domains that hold any.
  const absl::flat_hash_map<Domain, int>& by_domain() const { return counts_; }
  int total() const { return total_; }
  // For a spread: the count in the emptiest domain.
  int lowest() const { return counts_.size() < domains_ || histogram_.empty() ? 0 : histogram_.begin()->first; }
  void set_domains(std::size_t domains) {
    if (std::exchange(domains_, domains) != domains) ++version_;
  }

  // Grows with each change that could let an ask pass where it failed.
  std::uint64_t version() const { return version_; }
  // How often the counts have changed outside trials.
  std::uint64_t changes() const { return changes_; }
  void note_change() { ++changes_; }
  void await() { awaited_ = true; }
  bool take_awaited() { return std::exchange(awaited_, false); }

 private:
  PeerQuery query_;
  std::shared_ptr<const Topology> topology_;
  std::uint64_t id_;
  absl::flat_hash_map<Domain, int> counts_;
  absl::btree_map<int, std::size_t> histogram_;  // how many domains have each count
  int total_ = 0;
  std::size_t domains_ = 0;
  std::uint64_t version_ = 0;
  std::uint64_t changes_ = 0;
  bool awaited_ = false;
};

}  // namespace troupe
// NOLINTEND(readability-identifier-naming)
