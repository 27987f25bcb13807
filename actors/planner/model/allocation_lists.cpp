#include "actors/planner/model/allocation_lists.hpp"

namespace troupe {

bool is_better_victim(const Evictable& left, const Evictable& right) {
  const Ask& first = *left.ask;
  const Ask& second = *right.ask;
  return std::tie(second.vacancy, second.may_be_preempted, first.originator, second.created, second.id) <
         std::tie(first.vacancy, first.may_be_preempted, second.originator, first.created, first.id);
}

std::vector<AskId> ids_of(std::span<Evictable* const> candidates) {
  std::vector<AskId> ids;
  ids.reserve(candidates.size());
  for (const Evictable* candidate : candidates) ids.push_back(candidate->ask->id);
  return ids;
}

void AllocationLists::discard(NodeSlot slot) { reset(slot, State::Stale); }

void AllocationLists::set_fresh(NodeSlot slot, bool fresh) { set_state(slot, fresh ? State::Fresh : State::Stale); }

void AllocationLists::remove(NodeSlot slot) { reset(slot, State::Unused); }

void AllocationLists::take(const NodeView& view) {
  const NodeSlot slot = view.node->slot;
  reset(slot, State::Fresh);
  OfNode& list = lists_[slot];
  for (const Allocation& allocation : view.allocations) {
    const Ask& ask = *allocation.ask;
    if (allocation.leaving()) list.leaving += ask.size();
    if (allocation.leaving() || ask.foreign || !ask.required_node.empty()) continue;
    list.may_end.push_back(allocation.ask);
    if (allocation.stage == Allocation::Stage::Running) list.candidates.push_back({allocation.ask, slot});
  }
  std::sort(list.candidates.begin(), list.candidates.end(), is_better_victim);
}

std::vector<NodeSlot> AllocationLists::stale() const {
  std::vector<NodeSlot> slots;
  for (NodeSlot slot = 0; slots.size() < stale_; ++slot) {
    if (states_[slot] == State::Stale) slots.push_back(slot);
  }
  return slots;
}

void AllocationLists::reset(NodeSlot slot, State state) {
  if (slot >= states_.size()) {
    states_.resize(slot + 1);
    lists_.resize(slot + 1);
  }
  OfNode& list = lists_[slot];
  list.candidates.clear();
  list.may_end.clear();
  list.leaving.clear();
  set_state(slot, state);
}

void AllocationLists::set_state(NodeSlot slot, State state) {
  if (states_[slot] == State::Stale) --stale_;
  if (state == State::Stale) ++stale_;
  states_[slot] = state;
}

}  // namespace troupe
