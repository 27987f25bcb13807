#include "actors/planner/model/constraints/peer_counter.hpp"

#include <algorithm>

namespace troupe {
namespace {

SpreadNodes spread_nodes_of(const Constraints& constraints, const std::vector<Spread>& all, const Spread& spread) {
  SpreadNodes spread_nodes{.topology = spread.peers.topology, .honours_taints = spread.honours_taints};
  Selector has_every_key;
  for (const Spread& each : all) has_every_key.push_back({each.peers.topology, Requirement::Test::Exists});
  spread_nodes.needs.choices.push_back({NodeRule::Spread, {std::move(has_every_key)}});
  for (const NodeChoice& choice : constraints.node.choices) {
    if (spread.honours_choices && choice.rule != NodeRule::Volume) spread_nodes.needs.choices.push_back(choice);
  }
  if (spread.honours_taints) spread_nodes.needs.tolerations = constraints.node.tolerations;
  return spread_nodes;
}

}  // namespace

bool SpreadNodes::includes(const ConstraintNode& entry) const {
  const NodeTraits& node = *entry.traits;
  const auto is_tolerated = [&](const Taint& taint) { return tolerates(needs.tolerations, taint); };
  const auto is_met = [&](const NodeChoice& choice) { return matches(choice, node, entry.node->name); };
  return !node.outside && (!honours_taints || std::all_of(node.taints.begin(), node.taints.end(), is_tolerated)) &&
         std::all_of(needs.choices.begin(), needs.choices.end(), is_met);
}

bool PeerQuery::matches(const Traits& traits) const {
  return std::all_of(all_of.begin(), all_of.end(), [&](const PeerTerm& term) { return troupe::matches(term, traits); });
}

std::vector<PeerQuery> peer_queries_of(const Constraints& constraints) {
  std::vector<PeerQuery> all;
  all.reserve(constraints.spreads.size() + constraints.affinity.size() + constraints.anti_affinity.size());
  for (const Spread& spread : constraints.spreads) {
    all.push_back({NodeRule::Spread, {spread.peers}, spread_nodes_of(constraints, constraints.spreads, spread)});
  }
  for (const PeerTerm& term : constraints.affinity) {
    all.push_back({NodeRule::Affinity, constraints.affinity, {term.topology}});
  }
  for (const PeerTerm& term : constraints.anti_affinity)
    all.push_back({NodeRule::AntiAffinity, {term}, {term.topology}});
  return all;
}

std::vector<PeerQuery> preference_queries_of(const Constraints& constraints) {
  const Preferences& preferred = constraints.preferred;
  std::vector<PeerQuery> all;
  all.reserve(preferred.spreads.size() + preferred.peers.size());
  for (const Spread& spread : preferred.spreads)
    all.push_back({NodeRule::Spread, {spread.peers}, spread_nodes_of(constraints, preferred.spreads, spread), true});
  for (const auto& [weight, term] : preferred.peers) all.push_back({NodeRule::Affinity, {term}, {term.topology}, true});
  return all;
}

std::vector<PeerQuery> swaying_queries_of(const Constraints& constraints) {
  constexpr std::int32_t weight_of_required = 1;
  std::vector<PeerQuery> all;
  const auto add = [&](const PeerTerm& term, std::int32_t weight) {
    all.push_back({NodeRule::OthersAntiAffinity, {term}, {term.topology}, true, weight});
  };
  for (const auto& [weight, term] : constraints.preferred.peers) add(term, weight);
  for (const PeerTerm& term : constraints.affinity) add(term, weight_of_required);
  return all;
}

bool PeerCounter::counts(const IndexedAllocation& allocation, const ConstraintNode& entry) const {
  if (rule() == NodeRule::OthersAntiAffinity) {
    return std::any_of(allocation.repels.begin(), allocation.repels.end(),
                       [&](const auto& each) { return each.get() == this; });
  }
  if (!query_.matches(*allocation.traits)) return false;
  return rule() != NodeRule::Spread || (!allocation.traits->terminating && query_.spread_nodes.includes(entry));
}

bool PeerCounter::count(NodeSlot node, int sign) {
  const Domain domain = domain_of(node);
  if (domain == nullptr) return false;
  const int lowest_before = lowest();
  const int after = counts_[domain] += sign;
  total_ += sign;
  if (after == 0) counts_.erase(domain);
  if (rule() == NodeRule::Spread) {
    if (const int before = after - sign; before > 0 && --histogram_[before] == 0) histogram_.erase(before);
    if (after > 0) ++histogram_[after];
  }
  const bool eased = sign < 0 || (rule() == NodeRule::Affinity && after == 1) || lowest() > lowest_before;
  if (eased) ++version_;
  return eased;
}

}  // namespace troupe
