#include "messages/offers.hpp"

namespace troupe {
namespace {

void exchange_total(Resources& total, const Resources& before, const Resources& after) {
  if (before == after) return;
  total += after;
  total -= before;
}

void lower(Shape& smallest, const Shape& shape) {
  if (!shape || smallest == shape || (smallest && smallest->fits_in(*shape))) return;
  if (!smallest || shape->fits_in(*smallest)) {
    smallest = shape;
    return;
  }
  Resources common = *smallest;
  common.lower_to(*shape);
  smallest = std::make_shared<const Resources>(std::move(common));
}

}  // namespace

void ResourceTotals::exchange(const ResourceTotals& before, const ResourceTotals& after) {
  exchange_total(allocated, before.allocated, after.allocated);
  exchange_total(pending, before.pending, after.pending);
  exchange_total(preempting, before.preempting, after.preempting);
  exchange_total(leaving, before.leaving, after.leaving);
  exchange_total(awaiting, before.awaiting, after.awaiting);
  exchange_total(on_hold, before.on_hold, after.on_hold);
  exchange_total(off_nodes, before.off_nodes, after.off_nodes);
}

bool GangOffer::has_member(const Ask& ask) const {
  return std::ranges::binary_search(members, ask.id, {}, [](const WaitingAsk& member) { return member.ask->id; });
}

bool GangOffer::goes_first() const {
  if (phase == Phase::Ready) return rules->was_starting;
  return !members.empty() || std::ranges::any_of(vacancies, [](const Vacancy& each) { return !each.node; });
}

bool GangProgress::waits_whole(const QueuePolicy& policy) const {
  if (with_members() != nullptr) return life->phase != GangOffer::Phase::Swapping;
  return waiting > 0 && declared && (policy.whole_gangs || has_topology);
}

void DemandSummary::add(const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  lower(smallest, ask.shape);
  oldest = std::min(oldest, ask.created);
  any_requires_node |= !ask.required_node.empty();
  any_may_preempt |= ask.may_preempt && !waiting.reservation.awaits_victims;
  any_without_scale_up |= !waiting.caused_scale_up && ask.required_node.empty();
}

void DemandSummary::add(const RankedApplication& application) { add(application.offer->summary); }

void DemandSummary::add(const DemandSummary& other) {
  lower(smallest, other.smallest);
  oldest = std::min(oldest, other.oldest);
  any_requires_node |= other.any_requires_node;
  any_may_preempt |= other.any_may_preempt;
  any_without_scale_up |= other.any_without_scale_up;
  any_application_started |= other.any_application_started;
}

std::vector<const QueueOffer*> QueueOffer::waiting_children() const {
  std::vector<const QueueOffer*> all;
  for (const auto& chunk : children) {
    for (const QueueOfferPtr& child : chunk->items) all.push_back(child.get());
  }
  return all;
}

}  // namespace troupe
