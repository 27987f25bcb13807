#include "actors/partition/planning/eviction.hpp"

namespace troupe {

Eviction::Cost Eviction::cost() const {
  bool opted_out = false;
  bool originator = false;
  for (const Candidate* victim : victims) {
    opted_out |= !victim->ask->may_be_preempted;
    originator |= victim->ask->originator;
  }
  return {breaches, opted_out, originator, victims.size()};
}

void Eviction::add(Draft& draft, Candidate& victim) {
  victims.push_back(&victim);
  breaches += draft.breaks_a_budget(*victim.ask) ? 1 : 0;
  draft.count_eviction(*victim.ask, 1);
}

void Eviction::spare_the_needless(std::size_t needed, Resources lack) {
  for (std::size_t index = victims.size(); index-- > needed;) {
    Resources without = lack;
    without.use_up(Resources() - victims[index]->ask->size());
    if (without.any_positive()) continue;
    lack = std::move(without);
    victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace troupe
