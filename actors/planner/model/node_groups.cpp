#include "actors/planner/model/node_groups.hpp"

#include <algorithm>
#include <utility>

#include "actors/planner/model/devices/option_rating.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_kept_groupings = 32;
constexpr std::size_t max_metered_groupings = 4096;
constexpr std::size_t few_exceptions = 32;
// Listing a node in a group takes about as long as rating this many.
constexpr std::size_t cost_of_listing = 4;

}  // namespace

std::size_t NodeGroups::lag(const NodeIndex& nodes) const {
  return std::min<std::size_t>(nodes.changes().end() - nodes_position_, nodes.slot_count());
}

const std::vector<DomainIndex::Group>& NodeGroups::catch_up(const NodeIndex& nodes, const Grouping& grouping) {
  if (!keys_.counters.empty()) follow_counters(nodes, grouping);
  if (!keys_.queries.empty()) devices_.resize(nodes.slot_count());
  visit_changed(nodes.changes(), nodes_position_, nodes.slot_count(), [&](NodeSlot slot) {
    const auto& [node, room] = nodes[slot];
    const bool same_devices = devices_.empty() || std::exchange(devices_[slot], room.devices) == room.devices;
    if (same_devices && index_.is_assigned(slot, node, room.traits)) {
      index_.list(slot, room, nodes.score_of(slot));
    } else {
      regroup(nodes, slot);
    }
  });
  return index_.groups();
}

void NodeGroups::follow_counters(const NodeIndex& nodes, const Grouping& grouping) {
  const std::vector<const PeerCounter*>& counters = grouping.fine_counters();
  counts_.resize(nodes.slot_count() * counters.size());
  const auto recount = [&](NodeSlot slot, std::size_t counter) {
    const int count = counters[counter]->on(slot);
    if (std::exchange(count_at(slot, counter), count) != count) regroup(nodes, slot);
  };
  const auto recount_domains_of = [&](NodeSlot slot) {
    for (std::size_t counter = 0; counter < counters.size(); ++counter) {
      if (count_at(slot, counter) == counters[counter]->on(slot)) continue;
      for (const NodeSlot member : counters[counter]->domain_of(slot)->second) recount(member, counter);
    }
  };
  const PeerCounters& all = grouping.all_counters();
  // A node that has changed may have taken peers out of a domain that nothing leads to now.
  const bool same_nodes = std::exchange(node_changes_, all.node_changes()) == all.node_changes();
  if (same_nodes && all.preferred_changes().read(counts_position_, nodes.slot_count(), recount_domains_of)) return;
  counts_position_ = all.preferred_changes().end();
  for (NodeSlot slot = 0; slot < nodes.slot_count(); ++slot) {
    for (std::size_t counter = 0; counter < counters.size(); ++counter) recount(slot, counter);
  }
}

void NodeGroups::regroup(const NodeIndex& nodes, NodeSlot slot) {
  const auto& [node, room] = nodes[slot];
  std::optional<Tags> signature;
  if (node) {
    signature = signature_of(*node, room);
    for (std::size_t counter = 0; counter < keys_.counters.size(); ++counter)
      signature->emplace_back("peers", std::to_string(count_at(slot, counter)));
  }
  index_.assign(slot, node, room.traits, std::move(signature));
  index_.list(slot, room, nodes.score_of(slot));
}

// Equal for the nodes of one group.
Tags NodeGroups::signature_of(const NodeIdentity& node, const NodeRoom& room) const {
  static const NodeTraits no_traits;
  const NodeTraits& traits = room.traits ? *room.traits : no_traits;
  Tags signature{{traits.cordoned ? "cordoned" : "open", std::to_string(weight_of(keys_.terms, traits, node.name))}};
  for (const std::string& key : keys_.by_value) {
    const std::string* value = find_label(traits.labels, key);
    signature.emplace_back(value != nullptr ? "has" : "lacks", value != nullptr ? *value : "");
  }
  for (const std::string& key : keys_.by_presence)
    signature.emplace_back(find_label(traits.labels, key) != nullptr ? "has" : "lacks", "");
  for (const DeviceQueryPtr& query : keys_.queries)
    signature.emplace_back(any_device_matches(room.devices.get(), *query) ? "has" : "lacks", "");
  for (const std::vector<Taint>* taints : {&traits.taints, &traits.soft_taints}) {
    for (const Taint& taint : *taints) signature.emplace_back(taint.effect + ' ' + taint.key, taint.value);
  }
  return signature;
}

NodeGroupCache::Found NodeGroupCache::find(const NodeIndex& nodes, const Grouping& grouping) {
  const std::size_t exceptions = grouping.estimate_exceptions();
  if (exceptions > few_exceptions) {
    const GroupKeys exact = grouping.exact_keys();
    if (are_exact_groups_due(nodes, exact, exceptions)) return {&get(exact).catch_up(nodes, grouping), false};
  }
  return {&get(grouping.shared_keys()).catch_up(nodes, grouping), exceptions > 0};
}

bool NodeGroupCache::are_exact_groups_due(const NodeIndex& nodes, const GroupKeys& keys, std::size_t exceptions) {
  if (exceptions_rated_.size() >= max_metered_groupings) exceptions_rated_.clear();
  const auto known = kept_.find(keys);
  const std::size_t lag = known == kept_.end() ? nodes.slot_count() : known->second.groups->lag(nodes);
  std::size_t& rated = exceptions_rated_[keys];
  rated += exceptions;
  if (rated < lag * cost_of_listing) return false;
  rated = 0;
  return true;
}

NodeGroups& NodeGroupCache::get(const GroupKeys& keys) {
  auto known = kept_.find(keys);
  if (known == kept_.end()) {
    if (kept_.size() >= max_kept_groupings) {
      kept_.erase(std::min_element(kept_.begin(), kept_.end(), [](const auto& left, const auto& right) {
        return left.second.last_use < right.second.last_use;
      }));
    }
    known = kept_.emplace(keys, Kept{std::make_unique<NodeGroups>(keys)}).first;
  }
  known->second.last_use = ++uses_;
  return *known->second.groups;
}

}  // namespace troupe
