#include "actors/planner/model/constraints/peer_counters.hpp"

#include <algorithm>

namespace troupe {

std::shared_ptr<PeerCounter> PeerCounters::get(PeerQuery query) {
  if (const auto known = by_query_.find(query); known != by_query_.end()) return known->second;
  if (by_query_.size() >= next_sweep_) drop_unused();
  const std::shared_ptr<Topology> domains = topology(query.spread_nodes.topology);
  if (!query.preferred && domains->want_bits()) masks_are_stale_ = true;
  auto counter = std::make_shared<PeerCounter>(query, domains, ++last_id_);
  for (const IndexedAllocation* allocation : index_.add(*counter, nodes_)) {
    if (counter->counts(*allocation, nodes_[allocation->node])) counter->count(allocation->node, 1);
  }
  return by_query_[std::move(query)] = counter;
}

std::shared_ptr<Topology> PeerCounters::topology(const std::string& key) {
  if (const auto known = topologies_.find(key); known != topologies_.end()) return known->second;
  if (topologies_.size() >= next_topology_sweep_) {
    std::erase_if(topologies_, [](const auto& entry) { return entry.second.use_count() == 1; });
    next_topology_sweep_ = 2 * topologies_.size() + 64;
  }
  return topologies_[key] = std::make_shared<Topology>(key, nodes_);
}

void PeerCounters::drop_unused() {
  absl::erase_if(by_query_, [&](const auto& entry) {
    const bool unused = entry.second.use_count() == 1;
    if (unused) index_.remove(*entry.second);
    return unused;
  });
  spread_domains_.clear();
  next_sweep_ = 2 * by_query_.size() + 64;
}

std::vector<PeerCounter*> PeerCounters::repelling(const Traits& traits) const { return terms_of_others(traits, false); }

std::vector<PeerCounter*> PeerCounters::swaying(const Traits& traits) const { return terms_of_others(traits, true); }

std::vector<PeerCounter*> PeerCounters::terms_of_others(const Traits& traits, bool preferred) const {
  std::vector<PeerCounter*> found;
  index_.visit_counters(traits, [&](PeerCounter& counter) {
    if (counter.rule() == NodeRule::OthersAntiAffinity && counter.query().preferred == preferred &&
        counter.total() > 0 && counter.query().matches(traits)) {
      found.push_back(&counter);
    }
  });
  std::sort(found.begin(), found.end(),
            [](const PeerCounter* left, const PeerCounter* right) { return left->id() < right->id(); });
  return found;
}

std::size_t PeerCounters::count_domains(PeerCounter& spread) {
  const SpreadNodes& spread_nodes = spread.query().spread_nodes;
  const auto [known, is_new] = spread_domains_.try_emplace(spread_nodes);
  SpreadDomains& domains = known->second;
  if (is_new) {
    domains.topology = topology(spread_nodes.topology);
    for (const ConstraintNode& entry : nodes_) domains.count(spread_nodes, entry, 1);
  }
  spread.set_domains(domains.nodes.size());
  return domains.nodes.size();
}

const NodeMasks& PeerCounters::node_masks() {
  if (std::exchange(masks_are_stale_, false)) {
    ++node_masks_.version;
    node_masks_.by_slot.assign(nodes_.size(), 0);
    DomainMask next = 1;
    for (const auto& [key, topology] : topologies_) topology->assign_bits(node_masks_.by_slot, next);
  }
  return node_masks_;
}

bool PeerCounters::add(IndexedAllocation& allocation) {
  for (const PeerTerm& term : allocation.traits->constraints->anti_affinity) {
    auto counter = get({NodeRule::OthersAntiAffinity, {term}, {term.topology}});
    auto& repels = allocation.repels;
    if (std::find(repels.begin(), repels.end(), counter) == repels.end()) repels.push_back(std::move(counter));
  }
  for (PeerQuery& query : swaying_queries_of(*allocation.traits->constraints))
    allocation.sways.push_back(get(std::move(query)));
  if (!allocation.sways.empty()) ++swaying_allocations_;
  index_.add(allocation);
  return count(allocation, 1);
}

bool PeerCounters::remove(const IndexedAllocation& allocation) {
  if (!allocation.sways.empty()) --swaying_allocations_;
  index_.remove(allocation);
  return count(allocation, -1);
}

bool PeerCounters::count(const IndexedAllocation& allocation, int sign) {
  bool eased = false;
  bool for_a_preference = false;
  const auto count_in = [&](PeerCounter& counter) {
    if (counter.query().preferred) {
      for_a_preference = true;
    } else if (waking_) {
      counter.note_change();
      ++changes_;
    }
    eased |= counter.count(allocation.node, sign) && waking_ && counter.take_awaited();
  };
  for (const auto& counter : allocation.repels) count_in(*counter);
  for (const auto& counter : allocation.sways) count_in(*counter);
  index_.visit_counters(*allocation.traits, [&](PeerCounter& counter) {
    if (counter.rule() != NodeRule::OthersAntiAffinity && counter.counts(allocation, nodes_[allocation.node]))
      count_in(counter);
  });
  if (for_a_preference) preferred_changes_.add(allocation.node);
  return eased;
}

void PeerCounters::note_node(NodeSlot slot) {
  for (const auto& [key, topology] : topologies_) topology->update(slot, nodes_[slot]);
  masks_are_stale_ = true;
  ++node_changes_;
}

void PeerCounters::count_node(NodeSlot slot, int sign) {
  for (auto& [spread_nodes, domains] : spread_domains_) domains.count(spread_nodes, nodes_[slot], sign);
}

void PeerCounters::SpreadDomains::count(const SpreadNodes& spread_nodes, const ConstraintNode& entry, int sign) {
  if (!entry.node || !spread_nodes.includes(entry)) return;
  const Domain domain = (*topology)[entry.node->slot];
  nodes[domain] += sign;
  if (nodes[domain] == 0) nodes.erase(domain);
}

}  // namespace troupe
