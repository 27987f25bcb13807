#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>

#include "actors/planner/model/node_tree.hpp"
#include "actors/planner/preemption/victim_sources.hpp"

namespace troupe {

// For each node, the most room that an ask could get there with victims from some sources. It serves asks of every
// size, and lasts from plan to plan, so that a search visits only promising nodes and a change costs one node.
class WinnableRoom {
 public:
  explicit WinnableRoom(std::vector<VictimSource> sources) : sources_(std::move(sources)) {}

  const std::vector<VictimSource>& sources() const { return sources_; }
  // Takes over these sources if only a few leaves differ, and returns whether it has.
  bool amend(std::vector<VictimSource>& sources);
  // If there are sources, all allocation lists must be fresh.
  void refresh(Draft& draft);

  const Resources& on(NodeSlot node) const { return nodes_[node].most; }
  // Nodes with a vacancy come first or, with no sources, those whose room is all free already.
  const NodeTree& with_any_victims() const { return with_any_; }
  // With one victim that did not opt out, and is neither an originator nor in a gang.
  const NodeTree& with_one_victim() const { return with_one_; }
  // When a minimum running time next ends.
  Time next_growth() const { return growing_.empty() ? never : growing_.begin()->first; }

 private:
  struct OfNode {
    NodeRef node;  // keeps alive the name that the trees refer to
    Resources most;
    Time grows = never;
    std::vector<QueueId> leaves;  // of its candidates
  };

  void refresh(NodeSlot slot, Draft& draft);
  const VictimSource* source_of(const Ask& ask) const;

  std::vector<VictimSource> sources_;
  std::vector<OfNode> nodes_;  // by slot
  NodeTree with_any_;
  NodeTree with_one_;
  absl::btree_set<std::pair<Time, NodeSlot>> growing_;
  std::vector<QueueId> amended_;  // leaves, since the last refresh
  std::uint64_t position_ = 0;    // in the node index's log
};

// Those that were used lately.
class WinnableRooms {
 public:
  std::shared_ptr<WinnableRoom> with(std::vector<VictimSource> sources);

 private:
  static constexpr std::size_t max_kept = 16;

  std::list<std::shared_ptr<WinnableRoom>> kept_;  // the latest first
};

}  // namespace troupe
