#pragma once

#include <optional>

#include <absl/container/btree_map.h>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// The room that is being released on reserved nodes, beyond what their reservations need. An evicted gang often frees
// much more than its preemptor takes. The next asks cannot reserve that room, but should wait for it, and not evict.
class ComingRoom {
 public:
  explicit ComingRoom(const Draft& draft) : draft_(draft) {}

  // Sets room aside for the ask until the end of this plan, if there is any. Needs fresh allocation lists.
  bool claim(const Ask& ask, const NodeFilter& filter);
  void note_reserved(NodeSlot node);

 private:
  Resources unreserved_on(NodeSlot node) const;

  const Draft& draft_;
  std::optional<absl::btree_map<NodeSlot, Resources>> claimed_;  // for each reserved node
  NodeSlot latest_ = 0;
};

}  // namespace troupe
