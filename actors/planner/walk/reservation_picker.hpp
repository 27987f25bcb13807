#pragma once

#include <vector>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// An ask that has found no node for this long reserves one.
inline constexpr Duration reservation_delay = std::chrono::seconds(2);
// After this long, a reservation ends if its ask lacks quota, and an ask of higher priority may take it over.
inline constexpr Duration reservation_timeout = std::chrono::hours(1);

// The shares of the free room that a reservation for `asked` would idle, added up over its types.
double leftover(const Resources& free, const Resources& asked);

// Chooses the node that an ask reserves: the one on which the reservation idles the least room. Under `compact`, nodes
// without accelerators come first.
class ReservationPicker {
 public:
  explicit ReservationPicker(Draft& draft) : draft_(draft) {}

  // Some open node must be large enough and pass the filter.
  NodeSlot pick(const Shape& shape, const NodeFilter& filter);

 private:
  struct Choice {
    bool is_packed = false;
    double leftover = 0;
    NodeSlot node = 0;
  };

  Draft& draft_;
  // Equal asks come in runs, so the ranking for the last shape is kept until a grant changes some node's room.
  Shape shape_;
  std::uint64_t filter_kind_ = 0;
  std::size_t room_changes_ = 0;
  std::vector<Choice> heap_;
};

}  // namespace troupe
