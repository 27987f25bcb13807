#include "actors/planner/gangs/stuck_repairs.hpp"

#include <algorithm>
#include <utility>

#include "actors/planner/draft/flavor_quota.hpp"

namespace troupe {

void StuckRepairs::wake(const Draft& draft) {
  const ClusterModel& model = draft.model();
  const std::uint64_t others = model.constraints.changes() + model.disruption_budgets.changes();
  is_outdated_ |= std::exchange(other_changes_, others) != others;
  const bool has_seen_all = model.nodes.changes().read(
      position_, smallest_ ? model.nodes.size() : 0,
      [&](NodeSlot node) { is_outdated_ = is_outdated_ || smallest_->fits_in(model.nodes[node].room.free); });
  if (is_outdated_ || !has_seen_all) clear();
}

void StuckRepairs::clear() {
  offers_.clear();
  smallest_.reset();
  any_lacks_quota_ = is_outdated_ = false;
}

// A vacancy's own room may become usable though its node has none free, so such a gang is not remembered.
void StuckRepairs::add(const ApplicationDraft& application, Time until) {
  const GangOffer& gang = *application.offer().gang.life;
  if (std::ranges::any_of(gang.vacancies, [](const Vacancy& each) { return each.node != nullptr; })) return;
  const auto note = [&](const Resources& size) {
    if (!smallest_) smallest_ = size;
    smallest_->lower_to(size);
    any_lacks_quota_ |= !application.fits_quotas(size);
  };
  any_lacks_quota_ |= !FlavorQuota(application).limits_nothing();
  for (const WaitingAsk& member : gang.members) note(member.ask->size());
  for (const Vacancy& vacancy : gang.vacancies) note(vacancy.ask->size());
  offers_.add(application.entry().offer, Step::WholeGang, Retry::on_anything(until));
}

}  // namespace troupe
