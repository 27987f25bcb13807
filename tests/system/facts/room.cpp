#include "tests/system/facts/room.hpp"

#include <algorithm>

namespace troupe::system_simulation {

bool may_use(const Needs& needs, const Node& node) {
  return node.exists && (needs.zone.empty() || needs.zone == node.zone) &&
         (needs.node.empty() || needs.node == node.name) && (needs.tolerates || (!node.tainted && !node.cordoned));
}

bool repel(const Demand& one, const Demand& other) {
  return (one.job == other.job && one.needs.apart && other.needs.apart) || (one.needs.port && other.needs.port) ||
         one.needs.avoids == other.job->name || other.needs.avoids == one.job->name;
}

Room::Room(const ApiServer& api, const std::function<bool(const Pod&)>& counts) {
  for (const auto& [name, node] : api.nodes()) {
    FreeNode& free = nodes_.emplace_back(FreeNode{&node, node.capacity});
    for (const Pod& pod : api.pods()) {
      const bool is_nominated = !pod.ours() && pod.waits() && pod.nominated_node == name;
      if (!(is_nominated || (pod.holds_room() && pod.node == name)) || !counts(pod)) continue;
      free.free -= pod.size;
      free.pods.push_back(Demand::of(pod));
    }
  }
}

bool Room::FreeNode::takes(const Demand& demand) const {
  return may_use(demand.needs, *node) && demand.size.fits_in(free) &&
         std::ranges::none_of(pods, [&](const Demand& other) { return repel(demand, other); });
}

bool Room::fits_on(const Demand& demand, const std::string& node) const {
  return std::ranges::any_of(nodes_,
                             [&](const FreeNode& each) { return each.node->name == node && each.takes(demand); });
}

bool Room::fits(std::span<const Demand> demands, bool in_one_zone) {
  if (!in_one_zone) return pack(demands, "", 0);
  return std::ranges::any_of(nodes_, [&](const FreeNode& each) { return pack(demands, each.node->zone, 0); });
}

// Equal demands take nodes in order, which spares the search their permutations.
bool Room::pack(std::span<const Demand> demands, const std::string& zone,  // NOLINT(misc-no-recursion)
                std::size_t first_node) {
  if (demands.empty()) return true;
  const Demand& demand = demands.front();
  const bool next_is_equal = demands.size() > 1 && demands[1] == demand;
  for (std::size_t index = first_node; index < nodes_.size(); ++index) {
    FreeNode& node = nodes_[index];
    if (!node.takes(demand) || (!zone.empty() && zone != node.node->zone)) continue;
    node.free -= demand.size;
    node.pods.push_back(demand);
    const bool packed = pack(demands.subspan(1), zone, next_is_equal ? index : 0);
    node.pods.pop_back();
    node.free += demand.size;
    if (packed) return true;
  }
  return false;
}

}  // namespace troupe::system_simulation
