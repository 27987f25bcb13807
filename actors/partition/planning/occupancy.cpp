#include "actors/partition/planning/occupancy.hpp"

namespace troupe {

bool is_better_victim(const Candidate& left, const Candidate& right) {
  const Ask& first = *left.ask;
  const Ask& second = *right.ask;
  return std::tie(second.may_be_preempted, first.originator, second.created, second.id) <
         std::tie(first.may_be_preempted, second.originator, first.created, first.id);
}

std::vector<AskId> ids_of(const std::vector<Candidate*>& candidates) {
  std::vector<AskId> ids;
  ids.reserve(candidates.size());
  for (const Candidate* candidate : candidates) ids.push_back(candidate->ask->id);
  return ids;
}

void Occupancy::invalidate(NodeSlot slot) { reset(slot, State::Stale); }

void Occupancy::remove(NodeSlot slot) { reset(slot, State::Unused); }

void Occupancy::take(const NodeView& view) {
  const NodeSlot slot = view.node->slot;
  reset(slot, State::Fresh);
  OfNode& list = lists_[slot];
  for (const Occupant& occupant : view.occupants) {
    const Ask& ask = *occupant.ask;
    if (occupant.leaving()) list.leaving += ask.size();
    if (occupant.leaving() || ask.foreign || !ask.required_node.empty()) continue;
    list.tenants.push_back(occupant.ask);
    if (occupant.stage == Occupant::Stage::Running) list.candidates.push_back({occupant.ask, slot});
  }
  std::sort(list.candidates.begin(), list.candidates.end(), is_better_victim);
}

std::vector<NodeSlot> Occupancy::stale() const {
  std::vector<NodeSlot> slots;
  for (NodeSlot slot = 0; slots.size() < stale_; ++slot) {
    if (states_[slot] == State::Stale) slots.push_back(slot);
  }
  return slots;
}

void Occupancy::reset(NodeSlot slot, State state) {
  if (slot >= states_.size()) {
    states_.resize(slot + 1);
    lists_.resize(slot + 1);
  }
  if (states_[slot] == State::Stale) --stale_;
  if (states_[slot] == State::Fresh) {
    lists_[slot].candidates.clear();
    lists_[slot].tenants.clear();
    lists_[slot].leaving.clear();
  }
  if (state == State::Stale) ++stale_;
  states_[slot] = state;
}

}  // namespace troupe
