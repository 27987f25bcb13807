#include "actors/planner/explain/shield_count.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "actors/planner/gangs/member_kind.hpp"
#include "actors/planner/preemption/borrowing.hpp"

namespace troupe {
namespace {

// What the ask lacks on the node. For a port or a peer, that is all that it asks for. A gang may want room there for
// one more member than there is.
Resources lack_on(NodeSlot node, const Ask& ask, const NodeFilter& filter, bool is_member, const Draft& draft) {
  const NodeRoom& room = draft.nodes()[node].room;
  const std::optional<NodeRule> unmet = filter.first_unmet(node, {.leaving = true});
  if (room.drained || !room.could_ever_take(ask.size()) || unmet.value_or(NodeRule::HostPort) < NodeRule::HostPort)
    return {};
  if (unmet) return ask.size();
  Resources coming = (room.free + room.leaving).positive();
  if (is_member) coming.add(ask.size(), -static_cast<int>(copies_in(coming, ask.size())));
  return (ask.size() - coming).positive();
}

// A claim looks at priorities and fences first, but those are no news about a pod that borrows nothing.
Shield telling_shield(const Victim& victim, const Resources& lack, const Claim& claim, Draft& draft) {
  const QueueDraft& holder = draft.queue(victim.ask().queue);
  const bool is_borrowed = &holder == &claim.leaf() || borrows(claim.leaf(), holder, victim.size(), lack);
  return is_borrowed ? claim.shield_of(victim, lack) : Shield::NotBorrowed;
}

void count_pod(PreemptionReport& report, Evictable& candidate, const Resources& lack, const Claim& claim,
               Draft& draft) {
  const Ask& ask = *candidate.ask;
  if (ask.vacancy || !ask.charge().overlaps(lack) || (!claim.is_within_guarantee() && ask.queue != claim.ask().queue))
    return;
  const Victim victim = victim_for(candidate, draft);
  const Shield shield = telling_shield(victim, lack, claim, draft);
  if (shield == Shield::None) {
    ++report.victims;
    return;
  }
  PreemptionReport::Shielded& shielded = report.shielded[shield];
  const Time until = shield == Shield::MinRuntime ? claim.end_of_min_runtime(victim) : never;
  if (shielded.pods++ > 0 && until >= shielded.until) return;
  shielded.application = ask.application;
  shielded.until = until;
}

}  // namespace

void count_shields(PreemptionReport& report, const Claim& claim, const Gang* gang, Draft& draft) {
  constexpr std::size_t kinds_of_member = 8;
  std::vector<std::pair<const Ask*, NodeFilter>> kinds;
  if (gang == nullptr) kinds.emplace_back(&claim.ask(), claim.flavors().filter_for(claim.ask(), draft));
  for (std::size_t run = 0; gang != nullptr && run < std::min(gang->runs.size(), kinds_of_member); ++run) {
    const Ask& member = *gang->runs[run].front()->ask;
    kinds.emplace_back(&member, claim.flavors().filter_for(member, draft));
  }
  const std::optional<Claim::Excess> excess = claim.excess();
  for (NodeSlot node = 0; node < draft.nodes().slot_count(); ++node) {
    if (!draft.nodes()[node].node) continue;
    Resources lack;
    for (const auto& [ask, filter] : kinds) lack.raise_to(lack_on(node, *ask, filter, gang != nullptr, draft));
    for (Evictable& candidate : draft.evictable_on(node)) {
      const bool frees_quota = excess && candidate.ask->charge().overlaps(excess->lack) &&
                               draft.queue(candidate.ask->queue).is_at_or_below(*excess->queue);
      count_pod(report, candidate, frees_quota ? excess->lack : lack, claim, draft);
    }
  }
}

}  // namespace troupe
