#include "actors/planner/walk/node_ranking.hpp"

#include <algorithm>

#include "actors/planner/model/devices/option_rating.hpp"

namespace troupe {
namespace {

// In a domain of up to so many nodes, each is rated.
constexpr std::size_t small_domain = 64;
// What groups cannot tell is found out on so many nodes. In a large cluster kube-scheduler, too, looks at a sample.
constexpr std::size_t sampled_nodes = 100;

}  // namespace

NodeRanking::NodeRanking(const Draft& draft, const NodeRater& rater, const NodeSearch& search)
    : nodes_(draft.nodes()), rater_(rater), search_(search), grouping_(nodes_, rater, search.filter, search.domain) {
  if (is_in_small_domain()) {
    nodes_.visit_with_room(search.domain, search.size, [&](NodeSlot slot) {
      if (can_use(slot)) candidates_.push_back({slot, nullptr, rater.rate(slot)});
    });
  } else {
    add_groups(draft.node_groups());
  }
  keep_the_best();
}

bool NodeRanking::is_in_small_domain() const {
  if (search_.domain.empty()) return false;
  const DomainIndex::Group* group = nodes_.find_domain(search_.domain);
  return group == nullptr || group->slots.size() <= small_domain;
}

void NodeRanking::add_groups(NodeGroupCache& cache) {
  const NodeGroupCache::Found found = cache.find(nodes_, grouping_);
  if (found.has_exceptions) {
    grouping_.visit_exceptions([&](NodeSlot slot) {
      if (exceptions_.insert(slot).second && can_use(slot)) candidates_.push_back({slot, nullptr, rater_.rate(slot)});
    });
  }
  for (const DomainIndex::Group& group : *found.groups) {
    std::optional<bool> is_ruled_out;
    const std::optional<NodeSlot> first = group.first(search_.size, [&](NodeSlot slot) {
      if (exceptions_.contains(slot)) return false;
      if (can_use(slot)) return true;
      if (!is_ruled_out) is_ruled_out = grouping_.rules_out_group_of(slot);
      return *is_ruled_out;
    });
    if (!first || is_ruled_out.value_or(false)) continue;
    candidates_.push_back({*first, &group, rater_.rate(*first)});
    if (rater_.choices != nullptr) find_earlier_options(candidates_.back());
  }
}

// The nodes of a group have the same kinds of devices, but not the same ones free.
void NodeRanking::find_earlier_options(Candidate& candidate) const {
  const std::int64_t highest = highest_option_rating(*rater_.choices, nodes_[candidate.node].room.devices.get());
  if (candidate.rating.options >= highest) return;
  std::size_t seen = 0;
  candidate.group->first(search_.size, [&](NodeSlot slot) {
    if (!can_use_in_group(slot)) return false;
    if (const std::int64_t options = rate_options(*rater_.choices, slot); options > candidate.rating.options) {
      candidate.node = slot;
      candidate.rating.options = options;
    }
    return candidate.rating.options >= highest || ++seen == sampled_nodes;
  });
}

bool NodeRanking::can_use(NodeSlot slot) const {
  const auto& [node, room] = nodes_[slot];
  return nodes_.is_open(slot) && search_.size.fits_in(room.free) && is_in_domain(search_.domain, *node, room.traits) &&
         search_.also_passes(slot) && search_.filter.passes(slot);
}

// Where every node is a domain, it does not matter which are counted, and the usable groups will do.
std::size_t NodeRanking::count_usable_nodes() const {
  std::size_t seen = 0;
  for (const Candidate& each : candidates_) {
    if (each.rating.crowds.empty()) continue;
    if (each.group == nullptr) ++seen;
    if (each.group != nullptr && seen < sampled_nodes)
      each.group->first(search_.size, [&](NodeSlot slot) { return can_use_in_group(slot) && ++seen == sampled_nodes; });
  }
  return std::min(seen, sampled_nodes);
}

// The domains of a spread in which the ask can use a node that has the labels of all its spreads.
std::size_t NodeRanking::count_domains(std::size_t spread) const {
  const auto is_crowded = [&](const Candidate& each) {
    return !each.rating.crowds.empty() && each.rating.crowds[spread] > 0;
  };
  if (std::ranges::none_of(candidates_, is_crowded)) return 0;  // the number only scales the peers
  const Topology& topology = rater_.spreads[spread].counter->topology();
  absl::flat_hash_set<Domain> domains;
  std::size_t seen = 0;
  if (grouping_.is_coarse(topology)) {
    for (const Candidate& each : candidates_) {
      if (!each.rating.crowds.empty()) domains.insert(topology[each.node]);
    }
  } else if (topology.domain_count() == topology.node_count()) {
    return count_usable_nodes();
  } else {
    nodes_.first_within(search_.domain, search_.size, {}, [&](NodeSlot slot) {
      if (!can_use(slot) || !rater_.has_spread_labels(slot)) return false;
      domains.insert(topology[slot]);
      return ++seen == sampled_nodes;
    });
  }
  return domains.size();
}

void NodeRanking::keep_the_best() {
  absl::InlinedVector<std::size_t, 2> domains;
  for (std::size_t spread = 0; spread < rater_.spreads.size(); ++spread) domains.push_back(count_domains(spread));
  scale_ = RatingScale(rater_, domains);
  for (const Candidate& each : candidates_) scale_.include(each.rating);
  for (const Candidate& each : candidates_) most_points_ = std::max(most_points_, scale_.points(each.rating));
  std::erase_if(candidates_, [&](const Candidate& each) { return scale_.points(each.rating) < most_points_; });
}

std::optional<NodeSlot> NodeRanking::best() const {
  const auto first_from = [&](double score) {
    std::optional<NodeSlot> first;
    for (const Candidate& each : candidates_) {
      const auto is_as_good = [&](NodeSlot slot) {
        return can_use_in_group(slot) &&
               (rater_.choices == nullptr || rate_options(*rater_.choices, slot) >= each.rating.options);
      };
      std::optional<NodeSlot> node = each.node;
      if (nodes_.score_of(each.node) < score)
        node = each.group == nullptr ? std::nullopt : each.group->first(search_.size, is_as_good, score);
      if (node && (!first || nodes_.goes_before(*node, *first))) first = node;
    }
    return first;
  };
  const std::optional<NodeSlot> first = first_from(lowest_score);
  return first ? std::optional(nodes_.by_policy(search_.size, *first, first_from)) : std::nullopt;
}

}  // namespace troupe
