#pragma once

#include <span>
#include <vector>

#include "messages/node.hpp"

namespace troupe {

// An EvictableAllocation, as the planner keeps it.
struct Evictable {
  AskPtr ask;
  Time started;
  NodeSlot node = 0;
  bool evicted = false;  // by this plan, or on trial in it
};

// Copies of the nodes' allocation lists, fetched only when preemption needs them and kept until the node changes.
class AllocationLists {
 public:
  struct OfNode {
    std::vector<Evictable> candidates;  // the best victim first
    std::vector<AskPtr> may_end;        // the allocations that are not foreign, tied to the node or leaving already
    std::vector<AllocationEnd> deadlines;
    std::vector<Allocation> leaving;

    // When one of `may_end` reaches a deadline of its own; `never` if it has none.
    Time deadline_of(const Ask& allocation) const;
  };

  // The node has changed, so its list must be fetched again.
  void discard(NodeSlot slot);
  // Marks a list stale without clearing it, so that a rollback can mark it fresh again.
  void set_fresh(NodeSlot slot, bool fresh);
  void remove(NodeSlot slot);
  void take(Occupants occupants);

  bool fresh(NodeSlot slot) const { return states_[slot] == State::Fresh; }
  bool all_fresh() const { return stale_ == 0; }
  std::vector<NodeSlot> stale() const;

  const OfNode& operator[](NodeSlot slot) const {
    visits_ += lists_[slot].may_end.size();
    return lists_[slot];
  }
  std::span<Evictable> candidates_on(NodeSlot slot) {
    visits_ += lists_[slot].candidates.size();
    return lists_[slot].candidates;
  }
  std::uint64_t visits() const { return visits_; }
  // The candidates of every node that `accepts` takes, in no order.
  template <class Accepts>
  std::vector<Evictable*> select(const Accepts& accepts) {
    std::vector<Evictable*> selected;
    for (OfNode& node : lists_) {
      visits_ += node.candidates.size();
      for (Evictable& candidate : node.candidates) {
        if (!candidate.evicted && accepts(*candidate.ask)) selected.push_back(&candidate);
      }
    }
    return selected;
  }

 private:
  enum class State : std::uint8_t { Unused, Stale, Fresh };

  void reset(NodeSlot slot, State state);
  void set_state(NodeSlot slot, State state);

  std::vector<State> states_;  // kept apart from the lists, as every placement touches it
  std::vector<OfNode> lists_;
  std::size_t stale_ = 0;
  std::vector<NodeSlot> went_stale_;  // since all were last fresh, each once
  std::vector<bool> has_gone_stale_;  // by slot: whether it is in that list
  mutable std::uint64_t visits_ = 0;
};

}  // namespace troupe
