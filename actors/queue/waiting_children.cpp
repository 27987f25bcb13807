#include "actors/queue/waiting_children.hpp"

#include <algorithm>

namespace troupe {
namespace {

bool has_work_for_a_step(const QueueOffer& queue) {
  return std::ranges::any_of(all_steps, [&](Step step) { return queue.has_asks[step]; });
}

bool is_listed_as_stopped(const QueueOffer& queue) { return !queue.priorities.empty() && !has_work_for_a_step(queue); }

}  // namespace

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
  if (before && !before->priorities.empty()) priorities_.add(before->priority(), -1);
  if (!after->priorities.empty()) priorities_.add(after->priority(), 1);
  if (before && is_listed_as_stopped(*before)) stopped_.erase(before);
  if (is_listed_as_stopped(*after)) stopped_.insert(after);
  if (has_work_for_a_step(*after)) {
    open_[after->id] = after;
  } else {
    open_.erase(after->id);
  }
}

void WaitingChildren::fill(QueueOffer& offer) {
  offer.priorities = priorities_;
  offer.stopped_children = stopped_.snapshot();
  offer.children.reserve(open_.size());
  for (const auto& [id, child] : open_) {
    for (const Step step : all_steps) offer.has_asks[step] |= child->has_asks[step];
    offer.children.push_back(child);
  }
}

}  // namespace troupe
