#include "actors/planner/model/grouping.hpp"

#include <algorithm>
#include <cmath>

#include "actors/planner/model/devices/option_rating.hpp"

namespace troupe {
namespace {

void sort_without_repeats(std::vector<std::string>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

}  // namespace

// At the square root, a label's domains are as many as the nodes in each.
Grouping::Grouping(const NodeIndex& nodes, const NodeRater& rater, const NodeFilter& filter, const GangDomain& domain)
    : nodes_(nodes),
      rater_(rater),
      filter_(filter),
      domain_(domain),
      max_coarse_domains_(std::max(max_domains_with_bits, static_cast<std::size_t>(std::sqrt(nodes.size())))) {
  for (const auto& each : rater.spreads) add_counter(*each.counter);
  for (const auto& each : rater.peers) add_counter(*each.counter);
  for (const PreferredNodes& term : rater.constraints->preferred.nodes) {
    for (const Requirement& requirement : term.selector) add_preferred(requirement);
  }
  if (rater.choices != nullptr) keys_.queries = queries_of_choices(*rater.choices);
  // The labels of required rules change no rating, but let a search pass over whole groups.
  for (const NodeChoice& choice : rater.constraints->node.choices) {
    for (const Selector& selector : choice.any_of) {
      for (const Requirement& requirement : selector) {
        if (!requirement.of_name) add_if_coarse(*rater.counters->topology(requirement.key));
      }
    }
  }
  for (const Topology* topology : rater.required_topologies) add_if_coarse(*topology);
  for (const auto& [key, value] : domain) add_if_coarse(*rater.counters->topology(key));
  sort_without_repeats(keys_.by_value);
  sort_without_repeats(keys_.by_presence);
}

void Grouping::add_counter(const PeerCounter& counter) {
  if (is_coarse(counter.topology())) {
    add_if_coarse(counter.topology());
    return;
  }
  keys_.by_presence.push_back(counter.topology().key());
  fine_counters_.push_back(&counter);
}

void Grouping::add_preferred(const Requirement& requirement) {
  if (requirement.of_name) {
    for (const std::string& name : requirement.values) {
      if (const NodeIndex::Entry* entry = nodes_.find(name)) named_nodes_.push_back(entry->node->slot);
    }
    return;
  }
  std::shared_ptr<const Topology> topology = rater_.counters->topology(requirement.key);
  if (is_coarse(*topology)) {
    add_if_coarse(*topology);
  } else if (requirement.test == Requirement::Test::Greater || requirement.test == Requirement::Test::Less) {
    keys_.by_value.push_back(requirement.key);
  } else {
    keys_.by_presence.push_back(requirement.key);
    for (const std::string& value : requirement.values) {
      if (const Domain named = topology->find(value)) named_domains_.push_back(named);
    }
    named_topologies_.push_back(std::move(topology));
  }
}

void Grouping::add_if_coarse(const Topology& topology) {
  if (is_coarse(topology) && topology.domain_count() > 0) keys_.by_value.push_back(topology.key());
}

bool Grouping::is_by_value(const std::string& key) const { return std::ranges::binary_search(keys_.by_value, key); }

GroupKeys Grouping::exact_keys() const {
  GroupKeys keys = keys_;
  if (!named_domains_.empty() || !named_nodes_.empty()) keys.terms = rater_.constraints->preferred.nodes;
  for (const PeerCounter* counter : fine_counters_) keys.counters.push_back(counter->id());
  return keys;
}

std::size_t Grouping::estimate_exceptions() const {
  std::size_t count = named_nodes_.size();
  for (const Domain domain : named_domains_) count += domain->second.size();
  for (const PeerCounter* counter : fine_counters_)
    count += counter->by_domain().size() * counter->topology().node_count() / counter->topology().domain_count();
  return count;
}

void Grouping::visit_exceptions(absl::FunctionRef<void(NodeSlot)> visit) const {
  std::ranges::for_each(named_nodes_, visit);
  for (const Domain domain : named_domains_) std::ranges::for_each(domain->second, visit);
  for (const PeerCounter* counter : fine_counters_) {
    for (const auto& [domain, peers] : counter->by_domain()) std::ranges::for_each(domain->second, visit);
  }
}

bool Grouping::rules_out_group_of(NodeSlot slot) const {
  const NodeTraits& node = *(*rater_.nodes)[slot].traits;
  const NodeNeeds& needs = rater_.constraints->node;
  const auto is_tolerated = [&](const Taint& taint) { return tolerates(needs.tolerations, taint); };
  if ((node.cordoned && !needs.tolerates_cordon) || !std::ranges::all_of(node.taints, is_tolerated)) return true;

  const auto none_meets = [&](const Requirement& each) {
    return !each.of_name && is_by_value(each.key) && !matches(Selector{each}, node.labels);
  };
  const auto none_matches = [&](const Selector& selector) { return std::ranges::any_of(selector, none_meets); };
  const auto none_is_chosen = [&](const NodeChoice& each) { return std::ranges::all_of(each.any_of, none_matches); };
  const auto none_is_within = [&](const GangDomain::value_type& wanted) {
    const std::string* value = find_label(node.labels, wanted.first);
    return value != nullptr && *value != wanted.second && is_by_value(wanted.first);
  };
  // Every topology that has bits in a mask is coarse.
  const NodeMasks* masks = filter_.node_masks();
  return std::ranges::any_of(needs.choices, none_is_chosen) || std::ranges::any_of(domain_, none_is_within) ||
         (masks != nullptr && ((*masks)[slot] & filter_.mask()) == 0);
}

}  // namespace troupe
