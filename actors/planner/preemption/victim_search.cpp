#include "actors/planner/preemption/victim_search.hpp"

#include <functional>

namespace troupe {

VictimSearch::VictimSearch(Draft& draft, const Preemptor& preemptor, const std::vector<NodeSlot>& nodes)
    : draft_(draft), gang_nodes_seen_(draft.freed_by_gangs().size()) {
  for (const NodeSlot node : nodes) {
    if (const auto found = on_node(preemptor, node)) heap_.push_back({found->victims.cost(), node, holder_of(node)});
  }
  std::make_heap(heap_.begin(), heap_.end(), std::greater{});
}

std::optional<Preemption> VictimSearch::find(const Preemptor& preemptor, std::optional<NodeSlot> own) {
  rank_nodes_freed_by_gangs();
  std::optional<Preemption> best = best_ranked(preemptor);
  if (auto at_home = own ? on_node(preemptor, *own) : std::nullopt;
      at_home && (!best || at_home->victims.cost() <= best->victims.cost())) {
    best = std::move(at_home);
  }
  return best && free_headroom(preemptor.policy, best->victims) ? best : std::nullopt;
}

// An eviction usually makes nodes dearer, which `best_ranked` finds out by itself. A gang's makes its other nodes
// cheaper.
void VictimSearch::rank_nodes_freed_by_gangs() {
  for (const std::vector<NodeSlot>& freed = draft_.freed_by_gangs(); gang_nodes_seen_ < freed.size();) {
    heap_.push_back({.node = freed[gang_nodes_seen_++]});
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }
}

std::optional<Preemption> VictimSearch::best_ranked(const Preemptor& preemptor) {
  while (!heap_.empty()) {
    const Ranked top = heap_.front();
    auto found = holder_of(top.node) == top.holder ? on_node(preemptor, top.node) : std::nullopt;
    if (found && found->victims.cost() <= top.cost) return found;
    std::pop_heap(heap_.begin(), heap_.end(), std::greater{});
    heap_.pop_back();
    if (!found) continue;
    heap_.push_back({found->victims.cost(), top.node, top.holder});
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }
  return std::nullopt;
}

// Room that is being released already counts as free, so that nobody is evicted for it a second time.
std::optional<Preemption> VictimSearch::on_node(const Preemptor& preemptor, NodeSlot node) {
  const Ask& ask = preemptor.ask;
  const NodeRoom& room = draft_.nodes()[node].room;
  if (room.drained || !ask.size().fits_in(room.capacity)) return std::nullopt;
  const Trial trial(draft_);
  VictimChooser chooser(draft_, preemptor.policy);
  const NodeFilter* filter = preemptor.filter.passes_all() ? nullptr : &preemptor.filter;
  if (filter != nullptr && !chooser.meet_constraints(node, *filter)) return std::nullopt;
  Resources lack = ask.size().positive();
  lack.use_up(room.free);
  lack.use_up(draft_.nodes()[node].room.leaving);
  for (const Victim& victim : chooser.victims()) lack.use_up(victim.room_on(node));
  if (!chooser.free_room(node, std::move(lack), filter)) return std::nullopt;
  return Preemption{node, chooser.take()};
}

// Adds victims from any node until no queue's maximum is in the way. Returns whether that can be done.
bool VictimSearch::free_headroom(const GuaranteePolicy& policy, VictimSet& victims) {
  {
    const Trial trial(draft_);
    VictimChooser(draft_, policy).resume(victims);
    if (policy.missing_headroom().empty()) return true;
  }
  VictimChooser chooser(draft_, policy);
  // The list serves later asks too, so it is made without this ask's victims.
  if (!anywhere_) anywhere_ = chooser.candidates_anywhere();
  while (evicted_anywhere_ < anywhere_->size() && (*anywhere_)[evicted_anywhere_]->evicted) ++evicted_anywhere_;
  const Trial trial(draft_);
  chooser.resume(victims);
  const bool enough = chooser.free_quota(std::span(*anywhere_).subspan(evicted_anywhere_), policy.missing_headroom());
  victims = chooser.take();
  return enough;
}

AskId VictimSearch::holder_of(NodeSlot node) const {
  const std::vector<Reservation>& reservations = draft_.nodes()[node].room.reservations;
  return reservations.empty() ? AskId{} : reservations.front().ask->id;
}

}  // namespace troupe
