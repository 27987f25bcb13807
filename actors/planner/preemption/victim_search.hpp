#pragma once

#include <optional>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/preemption/search_context.hpp"

namespace troupe {

// A node for an ask, and the victims that must go for it to run there.
struct Preemption {
  NodeSlot node = 0;
  VictimSet victims;
};

// Finds the node and the victims for one ask. It looks first for room that needs no victim. In a large cluster it
// compares only some of the nodes that would do, starting with those that need one victim, unless the ask selects only
// a few.
class VictimSearch {
 public:
  // `filter` also sees the asks that have firm reservations, which `present` does not.
  VictimSearch(SearchContext& context, const NodeFilter& filter, const NodeFilter& present)
      : context_(context), draft_(context.draft), ask_(context.claim.ask()), filter_(filter), present_(present) {}

  // Nothing is evicted yet. `own` is the node that the ask has reserved; it wins a tie.
  std::optional<Preemption> find(std::optional<NodeSlot> own);

 private:
  std::optional<NodeSlot> first_without_victims(absl::FunctionRef<bool(NodeSlot)> accepts) const;
  bool is_done() const;
  void search_with_victims();
  void search(const NodeTree& nodes);
  // Returns whether to stop.
  bool consider(NodeSlot node);
  void consider_yielded(NodeSlot node);
  std::optional<VictimSet> victims_on(NodeSlot node, const Resources& room);
  bool count_as_in_vain();
  void spare_the_needless(Preemption& preemption);
  std::optional<NodeSlot> node_cleared_by(const VictimSet& victims, NodeSlot preferred);

  SearchContext& context_;
  Draft& draft_;
  const Ask& ask_;
  const NodeFilter& filter_;
  const NodeFilter& present_;
  absl::flat_hash_set<NodeSlot> seen_;
  std::optional<Preemption> best_;
  std::optional<NodeSlot> yielded_;  // a node that needs no victim, but whose room is kept for a rival
  bool could_evict_ = false;         // on such a node, to get as much room
  std::size_t compared_ = 0;
  std::size_t in_vain_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace troupe
