#include "actors/planner/walk/reservation_picker.hpp"

namespace troupe {

double leftover(const Resources& free, const Resources& asked) {
  double sum = 0;
  for (const auto& room : free) {
    const Amount spare = room.amount() - asked[room.type()];
    if (spare > 0) sum += to_double(spare) / to_double(room.amount());
  }
  return sum;
}

NodeSlot ReservationPicker::pick(const Shape& shape, const NodeFilter& filter) {
  const NodeIndex& nodes = draft_.nodes();
  const auto worse = [&](const Choice& left, const Choice& right) {
    if (left.is_packed != right.is_packed) return left.is_packed;
    return left.leftover != right.leftover ? left.leftover > right.leftover : nodes.goes_before(right.node, left.node);
  };
  if (shape != shape_ || filter.kind() != filter_kind_ || draft_.room_changes() != room_changes_) {
    shape_ = shape;
    filter_kind_ = filter.kind();
    room_changes_ = draft_.room_changes();
    heap_.clear();
    for (NodeSlot slot = 0; slot < nodes.slots().size(); ++slot) {
      const NodeRoom& room = nodes[slot].room;
      const std::optional<double> score = nodes.score_of(slot);
      if (score && room.could_ever_take(*shape) && filter.passes(slot)) {
        heap_.push_back({nodes.scorer().packs(*score), leftover(room.free, *shape), slot});
      }
    }
    std::make_heap(heap_.begin(), heap_.end(), worse);
  }
  for (; !nodes.is_open(heap_.at(0).node); heap_.pop_back()) std::pop_heap(heap_.begin(), heap_.end(), worse);
  return heap_.front().node;
}

}  // namespace troupe
