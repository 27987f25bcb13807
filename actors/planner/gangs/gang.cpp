#include "actors/planner/gangs/gang.hpp"

#include <algorithm>

namespace troupe {
namespace {

template <class Visit>
void visit_placeholders(const ApplicationOffer& offer, const Visit& visit) {
  for (const auto& chunk : offer.asks[Step::Ordinary]) {
    for (const WaitingAsk& waiting : chunk->items) {
      if (waiting.ask->placeholder) visit(waiting);
    }
  }
}

const Constraints* constraints_of(const Ask& ask) { return ask.traits ? ask.traits->constraints.get() : nullptr; }

}  // namespace

Gang::Gang(const ApplicationEntry& application, std::span<const WaitingAsk* const> members) : entry(application) {
  absl::flat_hash_map<std::tuple<Resources, const Constraints*, std::string_view>, std::size_t> places;
  for (const WaitingAsk* member : members) {
    const Ask& ask = *member->ask;
    total += ask.size();
    const auto [known, is_new] = places.try_emplace({ask.size(), constraints_of(ask), ask.required_node}, runs.size());
    if (is_new) runs.emplace_back();
    runs[known->second].push_back(member);
  }
  const auto rank = [&](const Run& run) {
    const Ask& ask = *run.front()->ask;
    double share = 0;
    for (const auto& amount : ask.size()) {
      if (amount.amount() > 0) share += to_double(amount.amount()) / to_double(total[amount.type()]);
    }
    return std::tuple(ask.required_node.empty(), -share, arrival_of(ask));
  };
  std::sort(runs.begin(), runs.end(), [&](const Run& left, const Run& right) { return rank(left) < rank(right); });
}

Ask Gang::as_one_ask() const {
  const Ask& first = *runs.front().front()->ask;
  Ask whole{.application = first.application,
            .shape = std::make_shared<const Resources>(total),
            .traits = first.traits,
            .priority = first.priority,
            .may_preempt = true,
            .created = first.created,
            .id = first.id,
            .owner = first.owner,
            .queue = first.queue};
  for (const Run& run : runs) {
    for (const WaitingAsk* member : run) {
      whole.created = std::max(whole.created, member->ask->created);
      whole.priority = std::min(whole.priority, member->ask->priority);
      whole.may_preempt &= member->ask->may_preempt;
    }
  }
  return whole;
}

Gang gang_of(const ApplicationDraft& application) {
  std::vector<const WaitingAsk*> members;
  if (const GangOffer* gang = application.offer().gang.with_members()) {
    for (const WaitingAsk& member : gang->members) members.push_back(&member);
  } else {
    visit_placeholders(application.offer(), [&](const WaitingAsk& waiting) { members.push_back(&waiting); });
  }
  return {application.entry(), members};
}

Resources gang_total(const ApplicationOffer& offer) {
  if (const GangOffer* gang = offer.gang.with_members()) return gang->total;
  std::size_t pending = 0;
  for (const auto& chunk : offer.asks[Step::Ordinary]) pending += chunk->items.size();
  if (pending == offer.gang.waiting && offer.groups.empty()) return offer.resources.pending;
  Resources total;
  visit_placeholders(offer, [&](const WaitingAsk& waiting) { total += waiting.ask->size(); });
  return total;
}

Resources gang_quota(const ApplicationOffer& offer) {
  const GangOffer* gang = offer.gang.with_members();
  return gang != nullptr && !gang->credit.empty() ? (gang->total - gang->credit).positive() : gang_total(offer);
}

FlavorQuota flavor_quota_of_gang(const ApplicationDraft& application) {
  FlavorQuota quota(application);
  if (const GangOffer* gang = application.offer().gang.with_members()) quota.give_back(gang->credit);
  return quota;
}

}  // namespace troupe
