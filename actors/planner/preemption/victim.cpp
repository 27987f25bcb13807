#include "actors/planner/preemption/victim.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace troupe {

Resources Victim::room_on(NodeSlot node) const {
  Resources room;
  visit_allocations_on(node, [&](const Evictable* each) { room += each->ask->size(); });
  return room;
}

Victim victim_for(Evictable& candidate, Draft& draft) {
  RunningGang* gang = draft.running_gang_of(*candidate.ask);
  return {&candidate, gang, gang != nullptr && !gang->can_spare(*candidate.ask)};
}

std::size_t breaches_of(const Victim& victim, const DisruptionBudgets& budgets) {
  if (victim.whole) return budgets.breaches(victim.gang->evictions());
  return budgets.would_break(victim.ask()) ? 1 : 0;
}

VictimSet::Cost VictimSet::cost() const {
  Cost cost;
  for (const Victim& victim : victims) {
    cost.last_resorts += victim.last_resort ? 1 : 0;
    cost.breaches += victim.breaches;
    cost.rank = std::max(cost.rank, victim.rank);
    cost.opted_out |= victim.opted_out;
    cost.ends_application |= victim.whole || (victim.pods > 0 && victim.ask().originator);
    cost.pods += victim.pods;
    cost.share += victim.share;
  }
  return cost;
}

bool VictimSet::has_whole_gang() const { return std::ranges::any_of(victims, &Victim::whole); }

Resources VictimSet::size_of_members(const RunningGang& gang) const {
  Resources size;
  for (const Victim& victim : victims) {
    if (victim.gang == &gang && !victim.whole) size += victim.size();
  }
  return size;
}

Resources VictimSet::room_on(NodeSlot node) const {
  Resources room;
  for (const Victim& victim : victims) room += victim.room_on(node);
  return room;
}

std::optional<VictimSet> VictimSet::without(std::size_t index) const {
  const Victim& spared = victims[index];
  const auto takes_it_along = [&](const Victim& other) { return other.whole && other.gang == spared.gang; };
  if (!spared.whole && std::ranges::any_of(victims, takes_it_along)) return std::nullopt;
  VictimSet rest = *this;
  rest.victims.erase(rest.victims.begin() + static_cast<std::ptrdiff_t>(index));
  return rest;
}

std::vector<Evictable*> VictimSet::allocations() const {
  std::vector<Evictable*> all;
  absl::flat_hash_set<const Evictable*> listed;
  for (const Victim& victim : victims) {
    victim.visit_allocations([&](Evictable* each) {
      if (listed.insert(each).second) all.push_back(each);
    });
  }
  return all;
}

}  // namespace troupe
