#pragma once

#include <cstdint>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/node_index.hpp"

namespace troupe {

// The nodes on which room is held for the first gang, each with the room that the gang will leave to others. It lasts
// from plan to plan, so that only the nodes that change cost anything.
class HeldRoom {
 public:
  using Spares = absl::flat_hash_map<NodeSlot, Resources>;

  // Null if nothing is held on the node.
  const Resources* spare_on(NodeSlot node) const;
  // The best open node that passes the filter and has that much room to spare. Held nodes cost the search nothing.
  std::optional<NodeSlot> first_with_spare_room(const NodeIndex& nodes, const Resources& size,
                                                const NodeFilter& filter);
  bool empty() const { return spares_.empty(); }
  std::size_t size() const { return spares_.size(); }
  const ChangeLog<NodeSlot>& changes() const { return changes_; }
  // The gang whose forecast wrote it last, and so may amend it. Zero if there is none.
  ApplicationId holder() const { return holder_; }

  void replace(Spares spares, ApplicationId holder = {});
  void hold(NodeSlot node, Resources spare);
  void release(NodeSlot node);

  // Takes a grant off the spare room until `forget_charges`. By the next plan, the node has reported it.
  void charge(NodeSlot node, const Resources& size);
  void forget_charges();

 private:
  Spares spares_;
  Spares before_charges_;
  ApplicationId holder_{};
  ChangeLog<NodeSlot> changes_;
  // All nodes in one group, with only their spare room. It follows both logs.
  DomainIndex by_spare_room_{std::vector<std::string>()};
  std::uint64_t nodes_position_ = 0;
  std::uint64_t own_position_ = 0;
};

}  // namespace troupe
