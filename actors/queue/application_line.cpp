#include "actors/queue/application_line.hpp"

#include <algorithm>

namespace troupe {

void ApplicationLine::set_order(const QueuePolicy& policy, const Resources& guaranteed) {
  const bool same = policy.fair == policy_.fair && policy.priority_first == policy_.priority_first &&
                    policy.whole_gangs == policy_.whole_gangs;
  if (same && (!policy.fair || guaranteed == guaranteed_)) return;
  policy_ = policy;
  guaranteed_ = guaranteed;
  clear_lists();
  for (const auto& [id, offer] : offers_) list(offer);
}

void ApplicationLine::clear_lists() {
  for (const Step step : all_steps) lists_[step] = List(chunk_size_, ByRank{{policy_.fair, policy_.priority_first}});
}

ApplicationOfferPtr ApplicationLine::update(ApplicationOfferPtr offer) {
  ApplicationOfferPtr& known = offers_[offer->id];
  if (known) unlist(known);
  list(offer);
  priorities_.exchange(known ? known->priorities : PriorityCounts{}, offer->priorities);
  return std::exchange(known, std::move(offer));
}

void ApplicationLine::forget(ApplicationId id) { offers_.erase(id); }

void ApplicationLine::fill(QueueOffer& offer) {
  offer.priorities = priorities_;
  for (const Step step : all_steps) {
    offer.applications[step] = lists_[step].snapshot();
    offer.has_asks[step] = !lists_[step].empty();
  }
}

std::vector<ApplicationId> ApplicationLine::ids() const {
  std::vector<ApplicationId> ids;
  ids.reserve(offers_.size());
  for (const auto& [id, offer] : offers_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

RankedApplication ApplicationLine::ranked(const ApplicationOfferPtr& offer) const {
  return {{.priority = offer->priorities.highest(),
           .since = offer->since,
           .id = offer->id,
           .usage = policy_.fair ? usage_ratios(offer->real, guaranteed_) : UsageRatios{}},
          offer};
}

bool ApplicationLine::belongs_in(Step step, const ApplicationOffer& offer) const {
  return step == Step::WholeGang ? offer.gang.waits_whole(policy_) && offer.gang.is_ready() : !offer.asks[step].empty();
}

void ApplicationLine::list(const ApplicationOfferPtr& offer) {
  for (const Step step : all_steps) {
    if (belongs_in(step, *offer)) lists_[step].insert(ranked(offer));
  }
}

void ApplicationLine::unlist(const ApplicationOfferPtr& offer) {
  for (const Step step : all_steps) {
    if (belongs_in(step, *offer)) lists_[step].erase(ranked(offer));
  }
}

}  // namespace troupe
