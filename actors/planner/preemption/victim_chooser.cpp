#include "actors/planner/preemption/victim_chooser.hpp"

#include <algorithm>
#include <functional>
#include <queue>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/preemption/firm_reservation.hpp"
#include "actors/planner/preemption/victim_enumeration.hpp"
#include "messages/placed_ask.hpp"

namespace troupe {
namespace {

// Drops the victims that a later one has made needless. `freed` is what each frees, and `lack` is what is
// lacking with all of them gone.
void spare_the_needless(std::vector<Victim>& victims, std::span<const Resources> freed, Resources lack) {
  absl::flat_hash_set<const RunningGang*> going_whole;
  for (std::size_t index = victims.size(); index-- > 0;) {
    const Victim& victim = victims[index];
    Resources without = lack;
    without.use_up(Resources() - freed[index]);
    if (without.any_positive() || going_whole.contains(victim.gang)) {
      if (victim.whole) going_whole.insert(victim.gang);
      continue;
    }
    lack = std::move(without);
    victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

double share_of(const Resources& size, const Resources& cluster) {
  double share = 0;
  for (const auto& all : cluster) share += to_double(size[all.type()]) / to_double(all.amount());
  return share;
}

// Whether the victims that were taken first may have made a later one dearer.
bool may_be_bettered(const VictimSet& set) {
  const auto is_member = [](const Victim& victim) { return victim.gang != nullptr && !victim.whole; };
  return set.cost().is_reluctant() || (set.has_whole_gang() && std::ranges::any_of(set.victims, is_member));
}

}  // namespace

VictimChooser::Candidates VictimChooser::candidates_on(NodeSlot node) {
  Candidates candidates;
  for (Evictable& each : draft_.evictable_on(node)) candidates.push_back(&each);
  policy_.sort(candidates);
  return candidates;
}

std::vector<AskId> VictimChooser::gone_from(NodeSlot node) const {
  std::vector<AskId> gone;
  const auto add = [&](const Evictable* each) { gone.push_back(each->ask->id); };
  for (const Victim& victim : chosen_.victims) {
    if (draft_.model().constraints.devices().has_shared_pools()) {
      victim.visit_allocations(add);
    } else {
      victim.visit_allocations_on(node, add);
    }
  }
  return gone;
}

void VictimChooser::suppose_placed(const Ask& ask, NodeSlot node) {
  const std::vector<AskId> gone = needs_devices(ask) ? gone_from(node) : std::vector<AskId>();
  draft_.suppose_placed(ask, node, {true, gone});
}

void VictimChooser::resume(const VictimSet& earlier) {
  for (const Victim& victim : earlier.victims) add(victim);
}

void VictimChooser::add(const Victim& victim) {
  chosen_.victims.push_back(victim);
  if (victim.whole) {
    draft_.suppose_evicted(*victim.gang, victim.ask().queue);
  } else {
    draft_.suppose_evicted(*victim.allocation);
  }
}

// What has to go if the candidate does, with its cost. None if it has gone already, does not help or may not be
// evicted.
std::optional<Victim> VictimChooser::appraise(Evictable& candidate, const Resources& lack, Test helps) {
  if (candidate.evicted) return std::nullopt;
  Victim victim = victim_for(candidate, draft_);
  if (victim.gang != nullptr && victim.gang->is_gone()) return std::nullopt;
  if ((victim.whole && victim.gang->is_pinned()) || !helps(victim)) return std::nullopt;
  const VictimPolicy::Verdict verdict = policy_.judge(victim, lack, chosen_);
  victim.visit_allocations([this](const Evictable* each) { spare_awaited_peers(each->node); });
  const auto is_needed = [&](const auto& ask) { return !keeps_peers(ask.first, ask.second, &victim); };
  if (verdict == VictimPolicy::Verdict::Forbidden || std::ranges::any_of(needing_peers_, is_needed))
    return std::nullopt;
  victim.wanted_for = lack;
  victim.rank = policy_.rank_of(victim);
  victim.share = share_of(victim.size(), draft_.nodes().capacity());
  victim.last_resort = verdict == VictimPolicy::Verdict::LastResort;
  victim.breaches = breaches_of(victim, draft_.model().disruption_budgets);
  if (victim.whole) {
    victim.opted_out = victim.gang->any_opted_out();
    victim.pods = victim.gang->pods();
  } else if (!victim.ask().vacancy) {
    victim.opted_out = !victim.ask().may_be_preempted;
    victim.pods = 1;
  }
  return victim;
}

// `left` is what is still lacking of the goal.
std::optional<Victim> VictimChooser::appraise(Evictable& candidate, const Goal& goal, const Resources& left) {
  return appraise(candidate, goal.at_first != nullptr ? *goal.at_first : goal.lack, [&](const Victim& victim) {
    return victim.ask().charge().overlaps(left) && (!goal.at_most || victim.size().within(left));
  });
}

bool VictimChooser::add_until(std::span<Evictable* const> candidates,
                              absl::FunctionRef<std::optional<Victim>(Evictable&)> appraisal, Test is_done) {
  using Reluctance = Victim::Reluctance;
  using Deferred = std::pair<Reluctance, std::size_t>;
  std::priority_queue<Deferred, std::vector<Deferred>, std::greater<>> deferred;
  // Takes the candidate if it is no worse than expected, and otherwise puts it off.
  const auto ends_it = [&](const Reluctance& expected, std::size_t index) {
    const std::optional<Victim> victim = appraisal(*candidates[index]);
    if (!victim) return false;
    if (const Reluctance reluctance = victim->reluctance(); reluctance > expected) {
      deferred.emplace(reluctance, index);
      return false;
    }
    add(*victim);
    return is_done(*victim);
  };
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (ends_it({}, index)) return true;
  }
  while (!deferred.empty()) {
    const auto [expected, index] = deferred.top();
    deferred.pop();
    if (ends_it(expected, index)) return true;
  }
  return false;
}

// The victims for a constraint go first, unless they would end their queue's borrowing before there is room.
bool VictimChooser::clear(NodeSlot node, const Resources& size, const Resources& room, const NodeFilter& filter) {
  const std::size_t earlier = chosen_.victims.size();
  const auto lack_beside_victims = [&] {
    Resources lack = size.positive();
    lack.use_up(room);
    for (const Victim& victim : std::span(chosen_.victims).subspan(earlier)) lack.use_up(victim.room_on(node));
    return lack;
  };
  const Resources at_first = lack_beside_victims();
  // Where a node's devices are all alike, the victims that free their count free the devices too.
  const auto room_alone = [&] { return free_room(node, at_first) && passes(node, filter); };
  if (filter.sees_held_devices() && at_first.any_positive() && all_or_none(node, filter, room_alone)) return true;
  std::optional<Resources> lack_after_constraints;
  const auto constraints_first = [&] {
    if (!filter.passes_all() && !meet_constraints(node, size, filter)) return false;
    if (chosen_.victims.size() == earlier) return free_room(node, at_first);
    lack_after_constraints = lack_beside_victims();
    return !lack_after_constraints->any_positive() ||
           reach({*lack_after_constraints, node, &at_first}, candidates_on(node));
  };
  const auto room_first = [&] {
    Candidates others = candidates_on(node);
    const auto rule = filter.first_unmet(node, {.leaving = true}).value_or(NodeRule::HostPort);
    const auto is_in_the_way = [&](const Evictable* each) {
      return filter.is_in_the_way(node, each->ask->id, rule, {.leaving = true});
    };
    others.erase(std::remove_if(others.begin(), others.end(), is_in_the_way), others.end());
    return reach({*lack_after_constraints, node, &at_first}, others) && meet_constraints(node, size, filter) &&
           !lack_beside_victims().any_positive();
  };
  // A holder of devices may be borrowed only in another type that the node lacks.
  const auto devices_as_room = [&] {
    if (!meet_constraints(node, size, filter.with_devices_free()) || chosen_.victims.size() == earlier) return false;
    return reach({lack_beside_victims(), node, &at_first}, candidates_on(node)) && passes(node, filter);
  };
  return all_or_none(node, filter, constraints_first) ||
         (lack_after_constraints && all_or_none(node, filter, room_first)) ||
         (filter.sees_held_devices() && all_or_none(node, filter, devices_as_room));
}

bool VictimChooser::all_or_none(NodeSlot node, const NodeFilter& filter, absl::FunctionRef<bool()> add_victims) {
  Trial trial(draft_);
  const std::size_t earlier = chosen_.victims.size();
  const std::size_t needed_peers = needing_peers_.size();
  spare_peers(node, filter);
  if (add_victims()) {
    trial.keep();
    return true;
  }
  chosen_.victims.resize(earlier);
  needing_peers_.resize(needed_peers);
  return false;
}

bool VictimChooser::meet_constraints(NodeSlot node, const Resources& size, const NodeFilter& filter) {
  while (true) {
    const std::vector<AskId> gone = filter.depends_on_allocations() ? gone_from(node) : std::vector<AskId>();
    std::optional<NodeRule> rule = filter.first_unmet(node, {true, gone});
    // A pod that is in the way for another rule may be a victim though its devices are not borrowed, and frees those
    // too.
    const auto later =
        rule == NodeRule::DevicesHeld ? filter.with_devices_free().first_unmet(node, {true, gone}) : rule;
    if (later > NodeRule::DeviceQuota) rule = later;
    if (!rule) return keeps_peers(node, filter, nullptr);
    if (*rule < NodeRule::HostPort) return false;  // the node itself fails, so no eviction can help
    if (*rule == NodeRule::DevicesHeld) {
      if (!free_devices(node, filter)) return false;
      continue;
    }
    const auto is_in_the_way = [&](const Victim& victim) {
      return filter.is_in_the_way(node, victim.ask().id, *rule, {true, gone});
    };
    const auto appraisal = [&](Evictable& each) { return appraise(each, size, is_in_the_way); };
    if (!add_until(candidates_on(node), appraisal, [](const Victim&) { return true; })) return false;
  }
}

bool VictimChooser::free_room(NodeSlot node, Resources lack) {
  return !lack.any_positive() || reach({std::move(lack), node}, candidates_on(node));
}

bool VictimChooser::free_quota(std::span<Evictable* const> candidates, Resources lack) {
  return !lack.any_positive() || reach({std::move(lack)}, candidates);
}

void VictimChooser::shed(std::span<Evictable* const> candidates, Resources excess) {
  reach({.lack = std::move(excess), .at_most = true}, candidates);
}

// One gang may cost less than many pods, or be permitted only while those pods stay. So there is a second attempt, with
// gangs first. The candidates for quota are many, and get it only if the first attempt fails.
bool VictimChooser::reach(const Goal& goal, std::span<Evictable* const> candidates) {
  Attempt best = attempt(goal, {}, candidates);
  Candidates of_gangs;
  if (goal.node || !best.enough) {
    std::ranges::copy_if(candidates, std::back_inserter(of_gangs),
                         [this](const Evictable* each) { return draft_.is_in_running_gang(*each->ask); });
  }
  if (!of_gangs.empty() && of_gangs.size() < candidates.size()) {
    Attempt other = attempt(goal, of_gangs, candidates);
    if (other.enough && (!best.enough || other.set.cost() < best.set.cost())) best = std::move(other);
  }
  if (!goal.at_most && best.taken > 0 && (!best.enough || (best.taken > 1 && may_be_bettered(best.set)))) {
    std::optional<VictimSet> found = Enumeration(*this, goal).find(candidates);
    if (found && (!best.enough || found->cost() < best.set.cost())) best = {std::move(*found), true};
  }
  if (best.enough || goal.at_most) resume(best.set);
  return best.enough;
}

// Leaves the draft and the chosen victims as they were.
VictimChooser::Attempt VictimChooser::attempt(const Goal& goal, std::span<Evictable* const> first,
                                              std::span<Evictable* const> then) {
  Resources lack = goal.lack;
  absl::InlinedVector<Resources, 4> freed;
  const auto appraisal = [&](Evictable& each) { return appraise(each, goal, lack); };
  const auto is_done = [&](const Victim& victim) {
    lack.use_up(freed.emplace_back(goal.freed_by(victim)));
    return !lack.any_positive();
  };
  const Trial trial(draft_);
  const auto earlier = std::ssize(chosen_.victims);
  Attempt result{.enough = add_until(first, appraisal, is_done) || add_until(then, appraisal, is_done)};
  std::vector<Victim>& victims = result.set.victims;
  victims.assign(chosen_.victims.begin() + earlier, chosen_.victims.end());
  chosen_.victims.erase(chosen_.victims.begin() + earlier, chosen_.victims.end());
  result.taken = victims.size();
  if (result.enough && victims.size() > 1) spare_the_needless(victims, freed, std::move(lack));
  return result;
}

bool VictimChooser::passes(NodeSlot node, const NodeFilter& filter) const {
  if (!filter.depends_on_allocations()) return filter.passes(node);
  return !filter.first_unmet(node, {true, gone_from(node)}) && keeps_peers(node, filter, nullptr);
}

void VictimChooser::spare_peers(NodeSlot node, const NodeFilter& filter) {
  const auto is_known = [&](const auto& each) { return each.first == node && each.second.kind() == filter.kind(); };
  if (filter.needs_peers() && std::ranges::none_of(needing_peers_, is_known)) needing_peers_.emplace_back(node, filter);
}

// An ask that waits there for its victims would have evicted them in vain, and they could come back and do it again.
void VictimChooser::spare_awaited_peers(NodeSlot node) {
  for (const Reservation& reservation : draft_.nodes()[node].room.reservations) {
    if (!reservation.awaits_victims || !reservation.ask->traits) continue;
    const NodeFilter filter = draft_.filter_for(*reservation.ask);
    if (keeps_peers(node, filter, nullptr)) spare_peers(node, filter);
  }
}

// Whether the ask still has its peers there without the victims, on whichever nodes they are. An ask that is only
// supposed to be placed is no peer, as a plan that counts on it would end at once.
bool VictimChooser::keeps_peers(NodeSlot node, const NodeFilter& filter, const Victim* also) const {
  if (!filter.needs_peers()) return true;
  std::vector<std::pair<NodeSlot, AskId>> gone;
  const auto add = [&](const Evictable* each) { gone.emplace_back(each->node, each->ask->id); };
  for (const Victim& victim : chosen_.victims) victim.visit_allocations(add);
  if (also != nullptr) also->visit_allocations(add);
  if (const NodeIndex& nodes = draft_.nodes(); nodes.firmly_reserved().size() <= max_nodes_with_supposed_asks) {
    for (const NodeSlot reserved : nodes.firmly_reserved()) {
      for (const Reservation& each : nodes[reserved].room.reservations) gone.emplace_back(reserved, each.ask->id);
    }
  }
  return filter.finds_peers(node, gone);
}

}  // namespace troupe
