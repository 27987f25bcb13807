#include "actors/planner/model/allocation_lists.hpp"

#include <algorithm>

namespace troupe {

Time AllocationLists::OfNode::deadline_of(const Ask& allocation) const {
  const auto found = std::ranges::lower_bound(deadlines, allocation.id, {}, &AllocationEnd::ask);
  return found != deadlines.end() && found->ask == allocation.id ? found->time : never;
}

void AllocationLists::discard(NodeSlot slot) { reset(slot, State::Stale); }

void AllocationLists::set_fresh(NodeSlot slot, bool fresh) { set_state(slot, fresh ? State::Fresh : State::Stale); }

void AllocationLists::remove(NodeSlot slot) { reset(slot, State::Unused); }

void AllocationLists::take(Occupants occupants) {
  reset(occupants.node, State::Fresh);
  OfNode& list = lists_[occupants.node];
  list.may_end = std::move(occupants.may_end);
  list.deadlines = std::move(occupants.deadlines);
  list.leaving = std::move(occupants.leaving);
  list.candidates.reserve(occupants.evictable.size());
  for (EvictableAllocation& each : occupants.evictable)
    list.candidates.push_back({std::move(each.ask), each.started, occupants.node});
}

std::vector<NodeSlot> AllocationLists::stale() const {
  std::vector<NodeSlot> slots;
  slots.reserve(stale_);
  for (const NodeSlot slot : went_stale_) {
    if (states_[slot] == State::Stale) slots.push_back(slot);
  }
  std::ranges::sort(slots);
  return slots;
}

void AllocationLists::reset(NodeSlot slot, State state) {
  if (slot >= states_.size()) {
    states_.resize(slot + 1);
    lists_.resize(slot + 1);
    has_gone_stale_.resize(slot + 1);
  }
  OfNode& list = lists_[slot];
  list.candidates.clear();
  list.may_end.clear();
  list.deadlines.clear();
  list.leaving.clear();
  set_state(slot, state);
}

void AllocationLists::set_state(NodeSlot slot, State state) {
  if (states_[slot] == State::Stale) --stale_;
  if (state == State::Stale) ++stale_;
  states_[slot] = state;
  if (state == State::Stale && !has_gone_stale_[slot]) {
    has_gone_stale_[slot] = true;
    went_stale_.push_back(slot);
  }
  for (; stale_ == 0 && !went_stale_.empty(); went_stale_.pop_back()) has_gone_stale_[went_stale_.back()] = false;
}

}  // namespace troupe
