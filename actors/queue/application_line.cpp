#include "actors/queue/application_line.hpp"

namespace troupe {

void ApplicationLine::set_order(const QueuePolicy& policy, const Resources& guaranteed) {
  const bool same = policy.fair == order_.fair && policy.priority_first == order_.priority_first;
  if (same && (!policy.fair || guaranteed == guaranteed_)) return;
  order_ = {policy.fair, policy.priority_first};
  guaranteed_ = guaranteed;
  for (const Step step : all_steps) lists_[step] = List({order_});
  for (const auto& [id, offer] : offers_) list(offer);
}

ApplicationOfferPtr ApplicationLine::update(ApplicationOfferPtr offer) {
  ApplicationOfferPtr& known = offers_[offer->id];
  if (known) unlist(known);
  list(offer);
  priorities_.exchange(known ? known->priorities : PriorityTally{}, offer->priorities);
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

RankedApplication ApplicationLine::ranked(const ApplicationOfferPtr& offer) const {
  return {{.priority = offer->priorities.highest(),
           .since = offer->since,
           .id = offer->id,
           .usage = order_.fair ? usage_ratios(offer->real, guaranteed_) : UsageRatios{}},
          offer};
}

void ApplicationLine::list(const ApplicationOfferPtr& offer) {
  for (const Step step : all_steps) {
    if (!offer->asks[step].empty()) lists_[step].insert(ranked(offer));
  }
}

void ApplicationLine::unlist(const ApplicationOfferPtr& offer) {
  for (const Step step : all_steps) {
    if (!offer->asks[step].empty()) lists_[step].erase(ranked(offer));
  }
}

}  // namespace troupe
