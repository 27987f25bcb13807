#include "actors/planner/gangs/node_space.hpp"

#include <algorithm>

namespace troupe {
namespace {

// The sum over the wanted types of `part(wanted, there)`.
template <class Part>
double sum_over(const Resources& size, const Resources& room, const Part& part) {
  double sum = 0;
  for (const auto& wanted : size) {
    if (wanted.amount() > 0) sum += part(to_double(wanted.amount()), to_double(room[wanted.type()]));
  }
  return sum;
}

}  // namespace

Resources charge_of(const Packing& packing, const FlavorIndex& flavors) {
  Resources total;
  for (const auto& [member, node] : packing) total += charge_of(member->ask->size(), flavors.of(node));
  return total;
}

double lack_in(const Resources& room, const Resources& size) {
  return sum_over(size, room, [](double wanted, double there) { return std::clamp(1 - there / wanted, 0.0, 1.0); });
}

double slack_in(const Resources& room, const Resources& size) {
  return sum_over(size, room, [](double wanted, double there) { return there / wanted; });
}

Resources sum_of(const std::vector<NodeSpace>& spaces, Resources NodeSpace::* part) {
  Resources sum;
  for (const NodeSpace& space : spaces) {
    const Resources& each = space.*part;
    if (each.any_negative()) {
      sum += each.positive();
    } else {
      sum += each;
    }
  }
  return sum;
}

std::vector<NodeSpace> free_spaces(const NodeIndex& nodes) {
  std::vector<NodeSpace> spaces;
  for (const auto& [node, room] : nodes.slots()) {
    if (node && room.reservations.empty() && room.free.any_positive()) spaces.push_back({node->slot, room.free});
  }
  return spaces;
}

}  // namespace troupe
