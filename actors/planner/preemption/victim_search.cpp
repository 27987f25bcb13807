#include "actors/planner/preemption/victim_search.hpp"

#include <utility>

#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {
namespace {

// In a large cluster, the best of so many nodes is taken.
constexpr std::size_t nodes_to_compare = 16;

}  // namespace

std::optional<Preemption> VictimSearch::find(std::optional<NodeSlot> own) {
  if (!own || !consider(*own)) first_without_victims([this](NodeSlot node) { return consider(node); });
  search_with_victims();
  context_.failures.pay(in_vain_, draft_.now());
  if (best_ && best_->victims.victims.empty()) return std::move(best_);
  if (yielded_ && (best_ || could_evict_)) return Preemption{*yielded_};
  if (best_) spare_the_needless(*best_);
  return std::move(best_);
}

// Of the nodes whose coming room may do. Those whose room is all free already go first.
std::optional<NodeSlot> VictimSearch::first_without_victims(absl::FunctionRef<bool(NodeSlot)> accepts) const {
  if (context_.few_nodes == nullptr)
    return context_.without_victims->with_any_victims().first(ask_.size(), all_domains, accepts);
  std::vector<NodeSlot> nodes;
  for (const NodeSlot node : context_.few_nodes->slots) {
    const std::optional<Resources> coming = unclaimed_room(draft_.nodes()[node].room);
    if (coming && ask_.size().fits_in(*coming)) nodes.push_back(node);
  }
  std::ranges::stable_partition(nodes, [this](NodeSlot node) { return draft_.nodes()[node].room.leaving.empty(); });
  const auto found = std::ranges::find_if(nodes, accepts);
  return found == nodes.end() ? std::nullopt : std::optional(*found);
}

bool VictimSearch::is_done() const {
  return is_cut_short_ || compared_ >= nodes_to_compare || (best_ && best_->victims.victims.empty());
}

void VictimSearch::search_with_victims() {
  if (context_.few_nodes == nullptr) {
    if (draft_.nodes().size() > small_cluster) search(context_.with_victims->with_one_victim());
    search(context_.with_victims->with_any_victims());
    return;
  }
  for (const NodeSlot node : context_.few_nodes->slots) {
    if (is_done() || consider(node)) return;
  }
}

void VictimSearch::search(const NodeTree& nodes) {
  if (!is_done()) nodes.first(ask_.size(), all_domains, [this](NodeSlot node) { return consider(node); });
}

bool VictimSearch::consider(NodeSlot node) {
  // Most nodes that fail the filter do so for their labels or taints, which is quick to see.
  if (present_.first_unmet(node, {.leaving = true}).value_or(NodeRule::HostPort) < NodeRule::HostPort) return false;
  const NodeRoom& room = draft_.nodes()[node].room;
  if (room.drained || !context_.may_use(node) || !seen_.insert(node).second) return false;
  const std::optional<Resources> coming = unclaimed_room(room);
  std::optional<VictimSet> victims = coming ? victims_on(node, *coming) : std::nullopt;
  if (!victims) return count_as_in_vain();
  if (victims->victims.empty() && context_.must_yield(node)) {
    consider_yielded(node);
    return count_as_in_vain();
  }
  const bool is_free_now = victims->victims.empty() && ask_.size().fits_in(*coming - room.leaving);
  const VictimSet::Cost cost = victims->cost();
  if (!best_ || is_free_now || cost < best_->victims.cost()) best_ = {node, std::move(*victims)};
  if (is_free_now) return true;
  if (draft_.nodes().size() <= small_cluster) return false;
  if (best_->victims.victims.empty()) return true;
  if (cost.is_reluctant()) return count_as_in_vain();
  return context_.few_nodes == nullptr && ++compared_ >= nodes_to_compare;
}

void VictimSearch::consider_yielded(NodeSlot node) {
  if (!yielded_) yielded_ = node;
  could_evict_ = could_evict_ || victims_on(node, {}).has_value();
}

// If the node cannot be cleared by itself, the victims for a maximum may do it: they are borrowed in another type.
std::optional<VictimSet> VictimSearch::victims_on(NodeSlot node, const Resources& room) {
  for (const bool quota_first : {false, true}) {
    if (quota_first && !context_.claim.excess()) break;
    const Trial trial(draft_);
    VictimChooser chooser(draft_, context_.claim);
    chooser.spare_peers(node, present_);
    if (quota_first && !context_.headroom.free_headroom(context_.claim, chooser)) break;
    if (!chooser.clear(node, ask_.size(), room + chooser.chosen().room_on(node), filter_)) continue;
    const bool enough = context_.headroom.free_headroom(context_.claim, chooser) && chooser.passes(node, present_);
    return enough ? std::optional(chooser.take()) : std::nullopt;
  }
  return std::nullopt;
}

// Returns whether the search must stop.
bool VictimSearch::count_as_in_vain() {
  if (++in_vain_ == FailedPreemptions::free_visits)
    is_cut_short_ = !context_.failures.take_turn(context_.key, draft_.now());
  return is_cut_short_;
}

// Victims for room, for a constraint and for quota are chosen apart, so one may make another needless.
void VictimSearch::spare_the_needless(Preemption& preemption) {
  for (std::size_t index = preemption.victims.victims.size(); index-- > 0 && preemption.victims.victims.size() > 1;) {
    std::optional<VictimSet> rest = preemption.victims.without(index);
    if (const auto node = rest ? node_cleared_by(*rest, preemption.node) : std::nullopt)
      preemption = {*node, std::move(*rest)};
  }
}

std::optional<NodeSlot> VictimSearch::node_cleared_by(const VictimSet& victims, NodeSlot preferred) {
  const Trial trial(draft_);
  VictimChooser chooser(draft_, context_.claim);
  chooser.resume(victims);
  if (context_.claim.excess()) return std::nullopt;
  const auto is_cleared = [&](NodeSlot node) {
    const NodeRoom& room = draft_.nodes()[node].room;
    const std::optional<Resources> coming = unclaimed_room(room);
    return coming && !room.drained && context_.may_use(node) && ask_.size().fits_in(*coming + victims.room_on(node)) &&
           chooser.passes(node, filter_) && chooser.passes(node, present_);
  };
  if (is_cleared(preferred)) return preferred;
  absl::flat_hash_set<NodeSlot> tried{preferred};
  std::optional<NodeSlot> found;
  for (const Victim& victim : victims.victims) {
    victim.visit_allocations([&](const Evictable* each) {
      if (!found && tried.insert(each->node).second && is_cleared(each->node)) found = each->node;
    });
  }
  return found ? found : first_without_victims(is_cleared);
}

}  // namespace troupe
