#include "actors/planner/explain/start/start_estimator.hpp"

#include <algorithm>
#include <map>

#include <absl/functional/function_ref.h>

#include "actors/planner/explain/start/rehearsal.hpp"
#include "actors/planner/gangs/shared_quota.hpp"
#include "actors/planner/steps/repair_step.hpp"
#include "messages/preemption_report.hpp"

namespace troupe {
namespace {

using Unknown = StartEstimate::Unknown;

// Among the allocations with no known end, names the application that has the most of those that are in the way.
std::optional<StartEstimate> blame(FutureCluster& cluster, const Resources& wanted,
                                   absl::FunctionRef<bool(const FutureAllocation&)> is_in_the_way) {
  struct Share {
    double held = 0;
    bool is_past_limit = false;
  };
  std::map<ApplicationId, Share> shares;
  for (const FutureAllocation& each : cluster.unending()) {
    if (!is_in_the_way(each)) continue;
    Share& share = shares[each.ask->owner];
    share.held += slack_in(each.ask->size(), wanted);
    share.is_past_limit |= each.is_past_limit;
  }
  if (shares.empty()) return std::nullopt;
  const auto& [id, share] = *std::ranges::max_element(shares, {}, [](const auto& each) { return each.second.held; });
  return StartEstimate{.unknown = share.is_past_limit ? Unknown::PastLimit : Unknown::NoLimit,
                       .application = cluster.draft().model().applications.at(id).spec->name,
                       .others = shares.size() - 1};
}

std::optional<StartEstimate> blame_under_quotas(const FutureApplication& application, const Resources& size,
                                                FutureCluster& cluster) {
  for (const FutureQuota* quota : application.quotas) {
    const bool lacks_slot = quota->free_slots <= 0 && !application.holds_slot_in(*quota);
    Resources lack;
    for (const auto& left : quota->headroom) {
      if (size[left.type()] > std::max<Amount>(left.amount(), 0)) lack.set(left.type(), size[left.type()]);
    }
    if (!lacks_slot && lack.empty()) continue;
    return blame(cluster, lacks_slot ? size : lack, [&](const FutureAllocation& each) {
      return (lacks_slot || each.ask->size().overlaps(lack)) && cluster.application(each.ask->owner).is_under(quota);
    });
  }
  return std::nullopt;
}

// Marks the nodes that the ask could use if they were empty.
void mark_usable(const Ask& ask, FutureCluster& cluster, std::vector<bool>& usable) {
  const NodeFilter filter = cluster.draft().filter_for(ask);
  for (NodeSlot node = 0; node < usable.size(); ++node) {
    if (ask.size().fits_in(cluster.lasting()[node]) && cluster.suits(ask, filter, node)) usable[node] = true;
  }
}

// Who keeps the waiter from starting, now that all with a known end has ended.
std::optional<StartEstimate> blame_for(Waiter& waiter, Waiter* first_gang, FutureCluster& cluster) {
  constexpr std::size_t kinds_of_member = 8;
  const Ask* ask = waiter.gang ? nullptr : waiter.first_single_ask();
  if (waiter.gang ? !could_ever_fit(waiter, cluster) : ask == nullptr) return std::nullopt;
  const Resources& size = ask != nullptr ? ask->size() : waiter.gang->total;
  std::vector<bool> usable(cluster.free().size());
  if (ask != nullptr) mark_usable(*ask, cluster, usable);
  for (std::size_t run = 0; ask == nullptr && run < std::min(waiter.gang->runs.size(), kinds_of_member); ++run)
    mark_usable(*waiter.gang->runs[run].front()->ask, cluster, usable);
  const FutureApplication& application = *waiter.application;
  const auto forbids = [&](const FutureQuota* quota) { return !size.within(quota->max); };
  if (std::ranges::count(usable, true) == 0 || std::ranges::any_of(application.quotas, forbids)) return std::nullopt;
  if (!application.may_run() || !application.fits_quotas(size)) return blame_under_quotas(application, size, cluster);
  const bool has_room = ask != nullptr ? !cluster.with_room_for(*ask).empty() : size.fits_in(cluster.total_free());
  if (has_room && first_gang != nullptr && first_gang != &waiter) return blame_for(*first_gang, nullptr, cluster);
  return blame(cluster, size, [&](const FutureAllocation& each) {
    return each.node && usable[*each.node] && each.ask->size().overlaps(size);
  });
}

// When the application's gang is given up, if it has not started by then.
Time gang_given_up(const ApplicationEntry& entry, const ClusterModel& model, Time first_allocation) {
  const GangProgress& gang = entry.offer->gang;
  if (const GangOffer* life = gang.with_members(); life != nullptr && life->started()) {
    const Duration timeout = model.queue_of(entry).settings->policy.repair_timeout;
    return may_evict_survivors(*life, model.disruption_budgets) ? later(life->waiting_since, timeout) : never;
  }
  if (gang.waiting == 0 || gang.deadline != never) return gang.deadline;
  return later(first_allocation, entry.spec->whole_placeholder_timeout());
}

std::optional<StartEstimate> estimate_start(const ApplicationEntry& entry, ClusterModel& model, Time now,
                                            bool reservations) {
  const ApplicationOffer& offer = *entry.offer;
  const bool is_gathering =
      offer.gang.life && offer.gang.life->phase == GangOffer::Phase::Gathering && offer.gang.waiting == 0;
  if (entry.is_stopped() || offer.asks[Step::Ordinary].empty() || is_gathering) return std::nullopt;
  Effort effort(steps_for_an_estimate);
  FutureCluster cluster(model, now, effort);
  FutureLine line(cluster, entry.id);
  Waiter* target = line.find(entry.id);
  if (target == nullptr)
    return effort.is_spent() ? std::optional(StartEstimate{.unknown = Unknown::TooFar}) : std::nullopt;
  Rehearsal rehearsal(cluster, line, *target, reservations);
  Time start = rehearsal.run();
  if (start == never) {
    auto unknown = effort.is_spent() ? StartEstimate{.unknown = Unknown::TooFar}
                                     : blame_for(*target, rehearsal.first_gang(), cluster);
    // The first gang's own forecast is there however long the line is, and knows who will be stopped for overrunning.
    const bool has_forecast = model.first_gang.id == entry.id && model.first_gang.start != never;
    if (!has_forecast || !unknown || unknown->unknown == Unknown::NoLimit) return unknown;
    start = model.first_gang.start;
  }
  if (start <= now) return std::nullopt;
  if (gang_given_up(entry, model, rehearsal.first_allocation()) < start)
    return StartEstimate{.unknown = Unknown::TimesOut};
  return StartEstimate{start};
}

}  // namespace

void add_start(Explanation& explanation, const ApplicationEntry& entry, ClusterModel& model, Time now,
               bool reservations) {
  const auto will_evict = [](const SharedReason& each) {
    return each.preemption && each.preemption->verdict == PreemptionReport::Verdict::WillEvict;
  };
  if (std::ranges::any_of(explanation.reasons, will_evict)) return;
  // The rehearsal does not follow quotas on flavors, so it would promise too early a start.
  const auto names_a_flavor = [&](const SharedQuota& quota) {
    return model.flavors.named_in(quota.max, entry.offer->resources.pending) != 0;
  };
  if (std::ranges::any_of(shared_quotas_of(entry, model), names_a_flavor)) return;
  std::optional<StartEstimate> estimate = estimate_start(entry, model, now, reservations);
  if (!estimate) return;
  // This knows more than the first gang's forecast, which leaves out the work that goes before the gang.
  for (SharedReason& each : explanation.reasons) {
    const bool is_about_this_start = each.reason->gang || explanation.reasons.size() == 1;
    if (!is_about_this_start || !each.reason->held_for.empty()) continue;
    auto reason = std::make_shared<Reason>(*each.reason);
    reason->estimated_start = estimate->time;
    each.reason = std::move(reason);
  }
  explanation.start = std::make_shared<const StartEstimate>(std::move(*estimate));
}

}  // namespace troupe
