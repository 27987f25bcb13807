#include "actors/planner/preemption/victim_chooser.hpp"

#include <algorithm>
#include <functional>
#include <queue>

#include <absl/container/flat_hash_set.h>

namespace troupe {
namespace {

// How late a victim is taken. It is the least for an allocation that may go alone and breaks no budget.
using Reluctance = std::tuple<bool, bool, bool, std::size_t>;

Reluctance reluctance_for(const Victim& victim) {
  return {victim.last_resort, victim.breaches > 0, victim.whole && victim.opted_out, victim.whole ? victim.pods : 0};
}

// Drops the victims that a later, reluctant choice has made needless. `freed` is what each frees, and `lack` is what is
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

}  // namespace

std::vector<Evictable*> VictimChooser::candidates_anywhere() {
  std::vector<Evictable*> candidates = draft_.evictable_anywhere([](const Ask&) { return true; });
  std::erase_if(candidates, [this](Evictable* each) {
    return policy_.judge(victim_for(*each)) == VictimPolicy::Verdict::Forbidden;
  });
  policy_.sort(candidates);
  return candidates;
}

VictimChooser::Candidates VictimChooser::candidates_on(NodeSlot node) {
  Candidates candidates;
  for (Evictable& each : draft_.evictable_on(node)) candidates.push_back(&each);
  policy_.sort(candidates);
  return candidates;
}

std::vector<AskId> VictimChooser::gone_from(NodeSlot node) const {
  std::vector<AskId> gone;
  for (const Victim& victim : chosen_.victims) {
    victim.visit_allocations_on(node, [&](const Evictable* each) { gone.push_back(each->ask->id); });
  }
  return gone;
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

// What has to go if the candidate does.
Victim VictimChooser::victim_for(Evictable& candidate) {
  RunningGang* gang = draft_.running_gang_of(*candidate.ask);
  return {&candidate, gang, gang != nullptr && !gang->can_spare(*candidate.ask)};
}

// The victim for the candidate, with its cost. None if it has gone already, does not help or may not be evicted.
std::optional<Victim> VictimChooser::appraise(Evictable& candidate, Test helps) {
  if (candidate.evicted) return std::nullopt;
  Victim victim = victim_for(candidate);
  if (victim.gang != nullptr && victim.gang->is_gone()) return std::nullopt;
  if ((victim.whole && victim.gang->is_pinned()) || !helps(victim)) return std::nullopt;
  const VictimPolicy::Verdict verdict = policy_.judge(victim);
  if (verdict == VictimPolicy::Verdict::Forbidden) return std::nullopt;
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

bool VictimChooser::add_until(std::span<Evictable* const> candidates, Test helps, Test is_done) {
  using Deferred = std::pair<Reluctance, std::size_t>;
  std::priority_queue<Deferred, std::vector<Deferred>, std::greater<>> deferred;
  // Takes the candidate if it is no worse than expected, and otherwise puts it off.
  const auto ends_it = [&](const Reluctance& expected, std::size_t index) {
    const std::optional<Victim> victim = appraise(*candidates[index], helps);
    if (!victim) return false;
    if (const Reluctance reluctance = reluctance_for(*victim); reluctance > expected) {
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

bool VictimChooser::meet_constraints(NodeSlot node, const NodeFilter& filter) {
  while (true) {
    const std::vector<AskId> gone = gone_from(node);
    const std::optional<NodeRule> rule = filter.first_unmet(node, {true, gone});
    if (!rule) return true;
    if (*rule < NodeRule::HostPort) return false;  // the node itself fails, so no eviction can help
    const auto is_in_the_way = [&](const Victim& victim) {
      return filter.is_in_the_way(node, victim.ask().id, *rule, {true, gone});
    };
    if (!add_until(candidates_on(node), is_in_the_way, [](const Victim&) { return true; })) return false;
  }
}

bool VictimChooser::free_room(NodeSlot node, Resources lack, const NodeFilter* filter) {
  return !lack.any_positive() || reach({std::move(lack), node, filter}, candidates_on(node));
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
  if (best.enough || goal.at_most) resume(best.set);
  return best.enough;
}

// Leaves the draft and the chosen victims as they were.
VictimChooser::Attempt VictimChooser::attempt(const Goal& goal, std::span<Evictable* const> first,
                                              std::span<Evictable* const> then) {
  Resources lack = goal.lack;
  absl::InlinedVector<Resources, 4> freed;
  const auto helps = [&](const Victim& victim) {
    return victim.ask().size().overlaps(lack) && (!goal.at_most || victim.size().within(lack)) &&
           !is_a_needed_peer(victim, goal);
  };
  const auto is_done = [&](const Victim& victim) {
    lack.use_up(freed.emplace_back(goal.node && victim.whole ? victim.room_on(*goal.node) : victim.size()));
    return !lack.any_positive();
  };
  const Trial trial(draft_);
  const auto earlier = std::ssize(chosen_.victims);
  Attempt result{.enough = add_until(first, helps, is_done) || add_until(then, helps, is_done)};
  std::vector<Victim>& victims = result.set.victims;
  victims.assign(chosen_.victims.begin() + earlier, chosen_.victims.end());
  chosen_.victims.erase(chosen_.victims.begin() + earlier, chosen_.victims.end());
  const auto is_reluctant = [](const Victim& victim) { return reluctance_for(victim) != Reluctance(); };
  if (result.enough && std::ranges::any_of(victims, is_reluctant)) spare_the_needless(victims, freed, std::move(lack));
  return result;
}

bool VictimChooser::is_a_needed_peer(const Victim& victim, const Goal& goal) const {
  if (goal.filter == nullptr || !goal.node) return false;
  const NodeSlot node = *goal.node;
  if (policy_.judge(victim) == VictimPolicy::Verdict::Forbidden) return false;  // it stays anyway, and this is cheaper
  std::vector<AskId> gone = gone_from(node);
  victim.visit_allocations_on(node, [&](const Evictable* each) { gone.push_back(each->ask->id); });
  return goal.filter->first_unmet(node, {true, gone}).has_value();
}

}  // namespace troupe
