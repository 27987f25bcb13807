// What a GangKeeper tells the planner.
#include <algorithm>

#include <absl/functional/function_ref.h>

#include "actors/application/gang_keeper.hpp"

namespace troupe {
namespace {

// Adds to the gang's members the first `count` waiting asks that `takes` takes. Parked asks come last, as they cannot
// be placed.
void pick_members(GangOffer& gang, const ApplicationOffer& offer, std::int64_t count,
                  absl::FunctionRef<bool(const Ask&)> takes) {
  const auto pick_from = [&](const AskChunks& asks, bool parked) {
    for (const auto& chunk : asks) {
      if (count <= 0) return;
      for (const WaitingAsk& waiting : chunk->items) {
        if (waiting.ask->parked != parked || !takes(*waiting.ask)) continue;
        gang.members.push_back(waiting);
        gang.total += waiting.ask->size();
        --count;
      }
    }
  };
  for (const bool parked : {false, true}) {
    pick_from(offer.asks[Step::Ordinary], parked);
    for (const GroupOffer& group : offer.groups) pick_from(group.held, parked);
  }
  std::ranges::sort(gang.members, {}, [](const WaitingAsk& member) { return member.ask->id; });
}

}  // namespace

void GangKeeper::fill(ApplicationOffer& offer) const {
  auto gang = std::make_shared<GangOffer>(GangOffer{.rules = rules_, .present = roll().present()});
  if (started_) {
    offer_repair(*gang, offer);
  } else {
    offer_start(*gang, offer);
    offer.asks[Step::Relocation].clear();
  }
  if (knows_minimum_) offer.gang.asked_in_full = started_ || lack_with(roll().placeholders()).empty();
  const auto anchor = std::find_if(roll().placed.begin(), roll().placed.end(),
                                   [&](const auto& each) { return is_member(each.second->ask()); });
  if (offer.gang.has_topology && anchor != roll().placed.end()) offer.gang.anchor = anchor->second->node;
  vacancies_.add_to(offer.resources);
  // The quota that its vacancies hold is not held a second time.
  if (started_ && !offer.resources.awaiting.empty())
    offer.resources.awaiting = (offer.resources.awaiting - gang->credit).positive();
  offer.gang.life = std::move(gang);
}

void GangKeeper::offer_start(GangOffer& gang, const ApplicationOffer& offer) const {
  const bool directly = starts_directly();
  const bool has_placeholders_placed = knows_minimum_ && lack_with(roll().idle_placeholders).empty();
  gang.strength = strength_with(directly ? roll().waiting + roll().placeholders() : roll().placeholders());
  gang.admits_others = !roll().running.empty() || (!members_wait() && has_placeholders_placed);
  if (directly ? gang.strength.degraded() : !members_wait() || !has_placeholders_placed) return;

  gang.phase = directly ? GangOffer::Phase::Ready : GangOffer::Phase::Swapping;
  gang.credit = roll().leaving_placeholders;
  Shortfall lack = lack_with({});
  const std::int64_t existing = lack.total() - lack_with(roll().waiting).total();
  pick_members(gang, offer, existing + (directly ? roll().waiting_placeholders.total() : 0), [&](const Ask& ask) {
    return ask.placeholder ? directly : is_member(ask) && lack.take(ask.task_group);
  });

  // While one backs off, the others neither hold room nor ask for nodes.
  const auto parked = std::ranges::count_if(gang.members, [](const WaitingAsk& member) { return member.ask->parked; });
  if (parked == 0) return;
  gang.phase = GangOffer::Phase::Gathering;
  gang.strength.present -= parked;
  gang.members.clear();
}

void GangKeeper::offer_repair(GangOffer& gang, const ApplicationOffer& offer) const {
  gang.phase = GangOffer::Phase::Started;
  gang.admits_others = true;
  gang.strength = strength_with(gang.present);
  gang.vacancies = vacancies_.all();
  gang.last_recovered_start = last_recovered_start_;
  if (!degraded_ || (!rules_->indivisible && last_recovered_start_ == Time())) return;

  // The first members to wait take the placeholders that are still there. Those that were starting at a restart may
  // have given up their own already, and must leave the others to members still to come.
  Headcount idle = roll().idle_placeholders;
  Shortfall lack = lack_with(gang.present);
  const std::int64_t most =
      lack.total() - lack_with(gang.present + roll().waiting + roll().waiting_placeholders).total();
  pick_members(gang, offer, most, [&](const Ask& ask) {
    const bool was_starting = ask.created <= last_recovered_start_ || ask.was_swapping;
    if (!is_member(ask) || (!rules_->indivisible && !was_starting)) return false;
    if (ask.placeholder || was_starting || idle[ask.task_group] == 0) return lack.take(ask.task_group);
    idle.add(ask.task_group, -1);
    return false;
  });
  if (gang.members.empty() || !rules_->indivisible) return;

  for (std::size_t index = 0; index < std::min(gang.members.size(), gang.vacancies.size()); ++index) {
    if (gang.vacancies[index].holds_quota) gang.credit += gang.vacancies[index].ask->charge();
  }
  for (const WaitingAsk& member : gang.members) {
    if (!member.ask->placeholder) gang.waiting_since = std::min(gang.waiting_since, member.ask->created);
  }
  gang.waiting_since = std::max(gang.waiting_since, degraded_since_);
  for (const auto& [id, entry] : roll().placed) {
    if (!entry->ask().placeholder && is_member(entry->ask())) gang.survivors.push_back(entry->waiting.ask);
  }
}

}  // namespace troupe
