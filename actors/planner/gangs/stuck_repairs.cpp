#include "actors/planner/gangs/stuck_repairs.hpp"

#include <algorithm>
#include <utility>

#include "actors/planner/draft/flavor_quota.hpp"
#include "messages/placed_ask.hpp"

namespace troupe {

std::vector<const ApplicationEntry*> StuckRepairs::due(const Draft& draft) {
  wake(draft);
  const ApplicationIndex& applications = draft.model().applications;
  if (std::exchange(urgent_changes_, applications.urgent_changes()) != urgent_changes_ || next_due_ <= draft.now())
    unstuck_.reset();
  if (!unstuck_) {
    unstuck_.emplace(applications.urgent_gangs().begin(), applications.urgent_gangs().end());
    next_due_ = never;
  }
  std::vector<const ApplicationEntry*> due;
  std::erase_if(*unstuck_, [&](ApplicationId id) {
    const ApplicationEntry& entry = applications.at(id);
    const std::optional<Retry> retry = offers_.find(entry.offer.get(), Step::WholeGang, draft.now());
    if (!retry) due.push_back(&entry);
    next_due_ = std::min(next_due_, retry.value_or(Retry()).at);
    return retry.has_value();
  });
  return due;
}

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
  unstuck_.reset();
  smallest_.reset();
  any_lacks_quota_ = is_outdated_ = false;
}

// A vacancy's own room may become usable though its node has none free, so such a gang is not remembered.
void StuckRepairs::add(const ApplicationDraft& application, Time until) {
  const GangOffer& gang = *application.offer().gang.life;
  if (std::ranges::any_of(gang.vacancies, [](const Vacancy& each) { return each.node != nullptr; })) return;
  // The root's headroom is the nodes' room, so it mostly comes with a node that has room. But a vacancy takes its quota
  // with no node, and shared devices are freed on other nodes.
  const bool needs_root_alone =
      !std::ranges::all_of(gang.vacancies, &Vacancy::holds_quota) ||
      std::ranges::any_of(gang.members, [](const WaitingAsk& each) { return needs_devices(*each.ask); });
  const auto note = [&](const Resources& size) {
    if (!smallest_) smallest_ = size;
    smallest_->lower_to(size);
    const bool lacks_only_room =
        !needs_root_alone && application.within_limits(size) && application.leaf().has_quota(size);
    any_lacks_quota_ |= !lacks_only_room && !application.fits_quotas(size);
  };
  any_lacks_quota_ |= !FlavorQuota(application).limits_nothing();
  for (const WaitingAsk& member : gang.members) note(member.ask->size());
  for (const Vacancy& vacancy : gang.vacancies) note(vacancy.ask->size());
  offers_.add(application.entry().offer, Step::WholeGang, Retry::on_anything(until));
}

}  // namespace troupe
