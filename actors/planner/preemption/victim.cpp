#include "actors/planner/preemption/victim.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace troupe {

Resources Victim::room_on(NodeSlot node) const {
  Resources room;
  visit_allocations_on(node, [&](const Evictable* each) { room += each->ask->size(); });
  return room;
}

std::size_t breaches_of(const Victim& victim, const DisruptionBudgets& budgets) {
  if (victim.whole) return budgets.breaches(victim.gang->evictions());
  return budgets.would_break(victim.ask()) ? 1 : 0;
}

VictimSet::Cost VictimSet::cost() const {
  Cost cost;
  auto& [last_resorts, breaches, opted_out, ends_application, pods] = cost;
  for (const Victim& victim : victims) {
    last_resorts += victim.last_resort ? 1 : 0;
    breaches += victim.breaches;
    opted_out |= victim.opted_out;
    ends_application |= victim.whole || (victim.pods > 0 && victim.ask().originator);
    pods += victim.pods;
  }
  return cost;
}

bool VictimSet::has_whole_gang() const { return std::ranges::any_of(victims, &Victim::whole); }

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
