#include "actors/planner/preemption/required_node.hpp"

#include <algorithm>

#include "actors/planner/preemption/coming_room.hpp"
#include "actors/planner/preemption/firm_reservation.hpp"
#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {
namespace {

// Any allocation of no higher priority may go, whatever its queue. Originators go last.
class RequiredNodePolicy : public VictimPolicy {
 public:
  explicit RequiredNodePolicy(const Ask& ask) : priority_(ask.priority) {}

  Verdict judge(const Victim& victim, const Resources& /*lack*/, const VictimSet& /*earlier*/) const override {
    return victim.priority() <= priority_ ? Verdict::Permitted : Verdict::Forbidden;
  }

  void sort(std::span<Evictable*> candidates) const override {
    const auto key = [](const Ask& ask) {
      return std::tuple(!ask.vacancy, ask.originator, !ask.may_be_preempted, ask.priority, -unix_nanos(ask.created),
                        ask.size().sum());
    };
    std::ranges::sort(candidates, [&](const Evictable* left, const Evictable* right) {
      return std::pair(key(*left->ask), arrival_of(*right->ask)) < std::pair(key(*right->ask), arrival_of(*left->ask));
    });
  }

 private:
  std::int32_t priority_;
};

// Empty if no victim is needed, or if evicting every candidate would not free enough.
std::vector<Evictable*> choose_victims(Draft& draft, const Ask& ask, NodeSlot node, const NodeFilter& filter) {
  const RequiredNodePolicy policy(ask);
  VictimChooser chooser(draft, policy);
  {
    const Trial trial(draft);
    chooser.clear(node, ask.size(), coming_room_for(ask, draft.nodes()[node].room), filter);
  }
  return chooser.take().allocations();
}

// Whether a member of one may be on the node. A stale list of allocations cannot rule that out.
bool may_have_running_gang(const Draft& draft, NodeSlot node) {
  const AllocationLists& lists = draft.model().allocations;
  const auto is_in_gang = [&](const Evictable& candidate) { return draft.is_in_running_gang(*candidate.ask); };
  return !lists.fresh(node) || std::ranges::any_of(lists[node].candidates, is_in_gang);
}

// A gang's member may take members on other nodes with it, and any node may hold a shared pool's devices, so then all
// lists are needed too.
bool knows_victims_on(Draft& draft, NodeSlot node) {
  const AllocationLists& lists = draft.model().allocations;
  if (draft.model().constraints.devices().has_shared_pools()) return lists.all_fresh();
  return lists.all_fresh() || !may_have_running_gang(draft, node);
}

bool would_get(const NodeIndex::Entry& node, const Ask& ask, const ApplicationDraft& application, Draft& draft) {
  return !application.is_in_whole_gang(ask) && ask.size().fits_in(node.room.free) &&
         application.within_limits(ask.size()) && application.leaf().has_quota(ask.size()) &&
         draft.filter_for(ask).passes(node.node->slot);
}

}  // namespace

RequiredRoom room_required_before(std::int32_t priority, Draft& draft) {
  RequiredRoom required;
  const ApplicationIndex& applications = draft.model().applications;
  for (const ApplicationId id : applications.requiring_nodes()) {
    const ApplicationEntry& entry = applications.at(id);
    const ApplicationDraft application = draft.application(entry);
    if (entry.is_stopped() || !application.may_run()) continue;
    for (const auto& chunk : entry.offer->asks[Step::Ordinary]) {
      if (!chunk->summary.any_requires_node) continue;
      for (const WaitingAsk& each : chunk->items) {
        const Ask& ask = *each.ask;
        const NodeIndex::Entry* node = ask.priority < priority ? nullptr : draft.nodes().find(ask.required_node);
        if (node != nullptr && would_get(*node, ask, application, draft)) required[node->node->slot] += ask.size();
      }
    }
  }
  return required;
}

// Every change to a reserved node is a trigger, but another must grow. A gang there is judged by its other members too.
std::optional<Triggers> await_required_node(Draft& draft, const ApplicationDraft& application,
                                            const WaitingAsk& waiting, const NodeFilter& filter) {
  const Ask& ask = *waiting.ask;
  const bool is_reserved = waiting.reservation.node != nullptr;
  Triggers triggers;
  if (!is_reserved || filter.depends_on_allocations()) triggers.emplace_back(Subject(Happening::ConstraintsEased));
  if (!application.leaf().flavors().empty() || !application.leaf().has_quota(ask.size()))
    await_any_quota(application, triggers);
  const NodeIndex::Entry* entry = draft.nodes().find(ask.required_node);
  if (entry == nullptr) return triggers;
  const NodeSlot node = entry->node->slot;
  const bool may_have_gang =
      !draft.model().applications.indivisible_gangs().empty() && may_have_running_gang(draft, node);
  const bool has_room = ask.size().fits_in(entry->room.free);
  if (filter.devices() != nullptr || (filter.depends_on_allocations() && !is_reserved) ||
      (is_reserved && (may_have_gang || has_room)))
    return std::nullopt;
  triggers.emplace_back(Subject(node));
  return triggers;
}

bool place_on_required_node(Draft& draft, ApplicationDraft& application, const WaitingAsk& waiting,
                            const NodeFilter& filter) {
  const Ask& ask = *waiting.ask;
  const NodeIndex::Entry* entry = draft.nodes().find(ask.required_node);
  if (entry == nullptr) return false;
  const NodeSlot node = entry->node->slot;
  const NodeRoom& room = entry->room;
  const bool passes = filter.passes(node);
  const std::optional<NodeRule> unmet = passes ? std::nullopt : filter.first_unmet(node, {.leaving = true});
  if (!room.could_ever_take(ask.size()) || (unmet && *unmet < NodeRule::HostPort)) return false;
  const auto has_coming_room = [&] { return ask.size().fits_in(coming_room_for(ask, room)); };
  const bool fits_now = passes && ask.size().fits_in(room.free) && !must_leave_free_room(ask, node, draft);
  std::vector<Evictable*> victims;
  if (!fits_now && (unmet || !has_coming_room())) {
    if (!knows_victims_on(draft, node)) {
      draft.stop_for_allocation_lists();
      return false;
    }
    victims = choose_victims(draft, ask, node, filter);
  }
  // Another allocation keeps the ask off the node and may not be evicted, so reserving it would help nobody.
  if (unmet && victims.empty()) return false;
  draft.open_to(ask, node);
  if (fits_now) {
    draft.grant(application, waiting, node);
    return true;
  }
  for (Evictable* victim : victims) draft.evict(*victim, "an ask requires this node", waiting.ask);
  if (!waiting.reservation.node || has_coming_room()) draft.reserve(application, waiting, node, has_coming_room());
  return false;
}

}  // namespace troupe
