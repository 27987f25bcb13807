#pragma once

#include <vector>

#include "messages/views.hpp"

namespace troupe {

// An allocation that could be evicted: not foreign, not tied to its node, and not being released.
struct Candidate {
  AskPtr ask;
  NodeSlot node = 0;
  bool evicted = false;  // by this plan
};

// Those that did not opt out first, then those that are no originator, then the newest.
bool is_better_victim(const Candidate& left, const Candidate& right);

std::vector<AskId> ids_of(const std::vector<Candidate*>& candidates);

// Copies of the nodes' occupant lists, fetched only when preemption needs them and kept until the node changes.
class Occupancy {
 public:
  struct OfNode {
    std::vector<Candidate> candidates;  // the best victim first
    std::vector<AskPtr> tenants;        // all that will go some day, and are not leaving yet
    Resources leaving;                  // what will be free once the shim has confirmed its releases
  };

  void invalidate(NodeSlot slot);
  void remove(NodeSlot slot);
  void take(const NodeView& view);

  bool fresh(NodeSlot slot) const { return states_[slot] == State::Fresh; }
  bool all_fresh() const { return stale_ == 0; }
  std::vector<NodeSlot> stale() const;

  OfNode& operator[](NodeSlot slot) { return lists_[slot]; }
  // The candidates of every node that `accepts` takes, in no order.
  template <class Accepts>
  std::vector<Candidate*> select(const Accepts& accepts) {
    std::vector<Candidate*> selected;
    for (OfNode& node : lists_) {
      for (Candidate& candidate : node.candidates) {
        if (!candidate.evicted && accepts(*candidate.ask)) selected.push_back(&candidate);
      }
    }
    return selected;
  }

 private:
  enum class State : std::uint8_t { Unused, Stale, Fresh };

  void reset(NodeSlot slot, State state);

  std::vector<State> states_;  // apart from the lists, as every placement looks here
  std::vector<OfNode> lists_;
  std::size_t stale_ = 0;
};

}  // namespace troupe
