#include "actors/queue/waiting_children.hpp"

#include <algorithm>

namespace troupe {
// A whole gang may hold a part of its quota already, and quota that is leaving can be claimed.
bool is_stopped_by_own_limits(const QueueOffer& leaf) {
  if (leaf.has_asks[Step::WholeGang]) return false;
  const bool may_gain = leaf.settings->policy.preempts_within_queue || !leaf.resources.leaving.empty();
  const bool is_counted_out = leaf.quota.max_applications > 0 && leaf.running >= leaf.quota.max_applications;
  return std::ranges::all_of(leaf.applications[Step::Ordinary], [&](const auto& chunk) {
    const DemandSummary& asks = chunk->summary;
    return (is_counted_out && !asks.any_application_started) || (!may_gain && !asks.smallest->within(leaf.headroom));
  });
}

void WaitingChildren::exchange(const QueueOfferPtr& before, const QueueOfferPtr& after) {
  if (before) count(before, -1);
  count(after, 1);
}

void WaitingChildren::count(const QueueOfferPtr& child, int sign) {
  for (const Step step : all_steps) with_asks_[step] += child->has_asks[step] ? sign : 0;
  if (child->priorities.empty()) return;
  priorities_.add(child->priority(), sign);
  if (sign > 0) {
    listed_.insert(child);
  } else {
    listed_.erase(child);
  }
}

void WaitingChildren::fill(QueueOffer& offer) {
  offer.priorities = priorities_;
  offer.children = listed_.snapshot();
  for (const Step step : all_steps) offer.has_asks[step] = with_asks_[step] > 0;
}

}  // namespace troupe
