#include "actors/queue/application_line.hpp"

#include <algorithm>

namespace troupe {
namespace {

const PriorityCounts& priorities_in_line(const ApplicationOfferPtr& offer) {
  static const PriorityCounts none;
  return offer && !offer->hold ? offer->priorities : none;
}

}  // namespace

void ApplicationLine::set_order(const QueuePolicy& policy, const Resources& guaranteed) {
  const bool same = policy.fair == policy_.fair && policy.priority_first == policy_.priority_first &&
                    policy.whole_gangs == policy_.whole_gangs;
  if (same && (!policy.fair || guaranteed == guaranteed_)) return;
  policy_ = policy;
  guaranteed_ = guaranteed;
  clear_lists();
  for (const auto& [id, entry] : entries_) list(entry);
}

void ApplicationLine::set_pasts(absl::FunctionRef<double(const std::string& user)> past_of) {
  clear_lists();
  for (auto& [id, entry] : entries_) {
    entry.past = past_of(entry.spec->user.name);
    list(entry);
  }
}

void ApplicationLine::clear_lists() {
  for (const Step step : all_steps) lists_[step] = List(chunk_size_, ByRank{{policy_.fair, policy_.priority_first}});
}

ApplicationOfferPtr ApplicationLine::update(ApplicationOfferPtr offer, double past) {
  Entry& entry = entries_.at(offer->id);
  unlist(entry);
  priorities_.exchange(priorities_in_line(entry.offer), priorities_in_line(offer));
  entry.past = past;
  entry.offer.swap(offer);
  list(entry);
  return offer;
}

void ApplicationLine::forget(ApplicationId id) { entries_.erase(id); }

void ApplicationLine::fill(QueueOffer& offer) {
  offer.priorities = priorities_;
  for (const Step step : all_steps) {
    offer.applications[step] = lists_[step].snapshot();
    offer.has_asks[step] = !lists_[step].empty();
  }
}

std::vector<ApplicationId> ApplicationLine::ids() const {
  std::vector<ApplicationId> ids;
  ids.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

RankedApplication ApplicationLine::ranked(const Entry& entry) const {
  const ApplicationOfferPtr& offer = entry.offer;
  // A gang's first placeholders would otherwise cost it its turn, and two gangs could each hold half of the room.
  const bool is_half_placed = offer->gang.placed > 0 && offer->gang.waiting > 0;
  return {{.priority = offer->priorities.highest(),
           .since = offer->since,
           .id = offer->id,
           .usage = policy_.fair ? usage_ratios(offer->real, guaranteed_) : UsageRatios{},
           .past = is_half_placed ? 0 : entry.past,
           .promoted = offer->promoted()},
          offer};
}

bool ApplicationLine::belongs_in(Step step, const ApplicationOffer& offer) const {
  if (offer.hold && step != Step::Relocation) return false;
  return step == Step::WholeGang ? offer.gang.waits_whole(policy_) && offer.gang.is_ready() : !offer.asks[step].empty();
}

void ApplicationLine::list(const Entry& entry) {
  if (!entry.offer) return;
  for (const Step step : all_steps) {
    if (belongs_in(step, *entry.offer)) lists_[step].insert(ranked(entry));
  }
}

void ApplicationLine::unlist(const Entry& entry) {
  if (!entry.offer) return;
  for (const Step step : all_steps) {
    if (belongs_in(step, *entry.offer)) lists_[step].erase(ranked(entry));
  }
}

}  // namespace troupe
