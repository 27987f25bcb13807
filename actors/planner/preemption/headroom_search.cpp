#include "actors/planner/preemption/headroom_search.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace troupe {

HeadroomSearch::Key HeadroomSearch::key_of(const Claim& claim, const QueueDraft& full) {
  return {full.offer().id, claim.leaf().offer().id, claim.ask().priority, claim.is_within_guarantee()};
}

bool HeadroomSearch::prepare(const Claim& claim) {
  for (const QueueDraft* queue = &claim.leaf(); queue->parent() != nullptr; queue = queue->parent()) {
    if (queue->projected_excess_with(claim.charge()).empty()) continue;
    if (!claim.charge().within(queue->max())) return false;
    const auto [known, is_new] = candidates_.try_emplace(key_of(claim, *queue));
    auto& [list, evicted] = known->second;
    if (is_new) {
      list = draft_.evictable_anywhere([&](const Ask& ask) {
        const QueueDraft& holder = draft_.queue(ask.queue);
        return holder.is_at_or_below(*queue) && claim.shield_of(holder, ask.priority) == Shield::None;
      });
      claim.sort(list);
    }
    while (evicted < list.size() && list[evicted]->evicted) ++evicted;
  }
  {
    const Trial trial(draft_);
    VictimChooser chooser(draft_, claim);
    if (free_headroom(claim, chooser)) return true;
  }
  // A victim that is borrowed only in a type which its node lacks frees quota too.
  const std::optional<Claim::Excess> excess = claim.excess();
  return excess && std::ranges::any_of(candidates_.at(key_of(claim, *excess->queue)).list, [&](Evictable* each) {
           if (each->evicted) return false;
           const NodeRoom& room = draft_.nodes()[each->node].room;
           const Resources lack = (claim.ask().size() - room.free - room.leaving).positive();
           if (lack.empty()) return false;
           const Victim victim = victim_for(*each, draft_);
           return claim.shield_of(victim, lack) == Shield::None &&
                  claim.shield_of(victim, excess->lack) == Shield::NotBorrowed;
         });
}

bool HeadroomSearch::free_headroom(const Claim& claim, VictimChooser& chooser) {
  while (auto excess = claim.excess()) {
    const Candidates& below = candidates_.at(key_of(claim, *excess->queue));
    if (!chooser.free_quota(std::span(below.list).subspan(below.evicted), std::move(excess->lack))) return false;
  }
  return true;
}

}  // namespace troupe
