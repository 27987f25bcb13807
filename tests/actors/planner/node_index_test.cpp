#include "actors/planner/model/node_index.hpp"

#include <random>

#include "tests/support/asks.hpp"

namespace troupe {
namespace {

std::optional<NodeSlot> first_by_scanning(const NodeIndex& index, const Resources& size) {
  std::optional<std::tuple<double, std::string, NodeSlot>> best;
  for (const auto& [node, room] : index.slots()) {
    if (room.drained || !size.fits_in(room.free)) continue;
    const double usage =
        1 - to_double(room.free[ResourceType::Memory]) / to_double(room.capacity[ResourceType::Memory]);
    const std::tuple rank(usage, node->name, node->slot);
    if (!best || rank < *best) best = rank;
  }
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

}  // namespace

TEST_CASE("the index finds the node that a scan finds, with more types than it has columns") {
  std::minstd_rand dice;
  const auto random_size = [&](unsigned memory, unsigned other) {
    return "memory:" + std::to_string(1 + dice() % memory) + ",type" + std::to_string(dice() % 12) + ":" +
           std::to_string(dice() % other);
  };
  std::vector<Shape> shapes(40);
  for (Shape& shape : shapes) shape = shape_of(random_size(12, 4));
  NodeIndex index;
  const auto renew = [&](NodeSlot slot) {
    const Resources capacity = amounts(random_size(20, 8)).positive();
    index.update(slot, {.capacity = capacity, .free = capacity, .drained = dice() % 10 == 0});
  };
  for (int number = 0; number < 200; ++number) renew(index.add("n" + std::to_string(number), {})->slot);

  int found = 0;
  for (int step = 0; step < 5000; ++step) {
    const Shape& shape = shapes[dice() % shapes.size()];
    const auto slot = index.first_with_room(shape);
    REQUIRE(slot == first_by_scanning(index, *shape));
    if (slot) index.take_room(*slot, *shape);
    found += slot ? 1 : 0;
    if (dice() % 4 == 0) renew(static_cast<NodeSlot>(dice() % 200));
  }
  CHECK(found > 500);
  CHECK(found < 4500);
}

}  // namespace troupe
