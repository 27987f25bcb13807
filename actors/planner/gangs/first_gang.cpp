#include "actors/planner/gangs/first_gang.hpp"

#include <algorithm>

#include "actors/planner/gangs/gang_preemption.hpp"

namespace troupe {
namespace {

// A cheap test before packing. The node index caches failed searches, so most hopeless gangs need no look at the nodes.
bool has_room_for_one_of_each(const Gang& gang, const NodeIndex& nodes) {
  return std::all_of(gang.runs.begin(), gang.runs.end(), [&](const Gang::Run& run) {
    const Ask& ask = *run.front()->ask;
    return !ask.required_node.empty() || nodes.first_with_room(ask.shape);
  });
}

}  // namespace

std::optional<Protection> FirstGangStep::find(Time& deadline) {
  SkipCache nothing;
  for (const ApplicationId id : draft_.model().applications.urgent_gangs()) {
    const ApplicationEntry& entry = draft_.model().applications.at(id);
    ApplicationDraft application = draft_.application(entry);
    if (entry.suspended || !application.may_run() || !entry.offer->gang.waits_whole(application.leaf().policy()))
      continue;
    if (entry.offer->gang.is_ready()) consider_gang(application);
    deadline = std::min(deadline, draft_.take_retry());
    if (protection_) draft_.set_first_gang(std::move(found_));
    if (protection_ || draft_.stopped()) return std::move(protection_);
  }
  // A gang that has evicted stays first. Its victims' release changes the queues' shares, which could otherwise hand
  // their room to another gang.
  only_earlier_ = earlier_.has_evicted;
  do {
    deadline = std::min(deadline, Walk(draft_, Step::WholeGang, *this, nothing).run());
  } while (!protection_ && !draft_.stopped() && std::exchange(only_earlier_, false));
  if (protection_ || !draft_.stopped()) draft_.set_first_gang(std::move(found_));
  return std::move(protection_);
}

bool FirstGangStep::passes_over(const ApplicationOffer& application) {
  return (only_earlier_ && application.id != earlier_.id) || !draft_.has_come(application.backoff_until);
}

StepHandler::Verdict FirstGangStep::consider_gang(ApplicationDraft& application) {
  const Gang gang = gang_of(application);
  if (!gang.total.fits_in(draft_.nodes().capacity())) return Verdict::Passed;
  if (application.fits_quotas(gang_quota(application.offer())) && has_room_for_one_of_each(gang, draft_.nodes())) {
    std::vector<NodeSpace> spaces = free_spaces(draft_.nodes());
    if (auto packing = Packer(draft_, gang).pack(spaces, Packer::Preference::NodeOrder)) {
      protect(application, gang,
              {draft_.now(), std::move(spaces), shared_quotas_of(gang.entry, draft_.model()), std::move(*packing)});
      return Verdict::Passed;
    }
  }
  if (draft_.has_allocation_lists()) look_ahead(application, gang);
  return Verdict::Passed;
}

void FirstGangStep::look_ahead(ApplicationDraft& application, const Gang& gang) {
  Forecast forecast(draft_, gang);
  std::optional<FutureRoom> future = application.leaf().policy().backfill ? forecast.by_the_limits() : std::nullopt;
  const Time now = draft_.now();
  if (future) {
    for (const ApplicationEntry* each :
         future->time == now ? forecast.overrunners_in_the_way() : std::vector<const ApplicationEntry*>()) {
      draft_.tell(each->id, to_application::Overrun{});
    }
  } else if (future = forecast.eventually(); !future) {
    return;
  }
  // No nodes are set aside while a quota keeps the gang waiting for an unknown time, as they would idle for nothing.
  const bool waits_for_quota = !fits_all(gang.total, future->quotas);
  const bool is_imminent = future->time == now;
  Packing packing = std::exchange(future->packing, {});
  found_.has_evicted = earlier_.has_evicted && earlier_.id == gang.entry.id;
  if (!is_imminent && preempt_for(gang, application, forecast.ready_spaces(), draft_)) found_.has_evicted = true;
  if (found_.has_evicted) {
    for (const auto& [member, node] : packing) found_.nominations[member->ask->id] = draft_.nodes()[node].node;
  }
  if (!waits_for_quota || found_.has_evicted) future->packing = std::move(packing);
  protect(application, gang, std::move(*future));
}

void FirstGangStep::protect(ApplicationDraft& application, const Gang& gang, FutureRoom future) {
  found_.id = gang.entry.id;
  found_.since = earlier_.id == found_.id ? earlier_.since : draft_.now();
  found_.start = future.time;
  // Work that was waiting already does not go before a gang that is being repaired.
  const GangOffer* life = application.offer().gang.life.get();
  const Time since = life != nullptr && life->goes_first() ? Time::min() : found_.since;
  protection_.emplace(draft_, application, gang.total, std::move(future), since);
}

bool place_whole_gang(ApplicationDraft& application, Protection* protection, Draft& draft) {
  const GangOffer* life = application.offer().gang.with_members();
  if (life != nullptr && life->started()) return false;  // its replacements are placed one by one
  if (!application.fits_quotas(gang_total(application.offer()))) return false;
  const Gang gang = gang_of(application);
  using enum Protection::Access;
  const auto access =
      protection == nullptr ? Full : protection->access_for(application, *gang.runs.back().front()->ask, gang.total);
  if (access == None || !has_room_for_one_of_each(gang, draft.nodes())) return false;
  std::vector<NodeSpace> spaces = free_spaces(draft.nodes());
  if (access == Spare) protection->keep_to_spare_room(spaces);
  const auto packing = Packer(draft, gang).pack(std::move(spaces), Packer::Preference::NodeOrder);
  if (!packing) return false;
  for (const auto& [member, node] : *packing) {
    if (protection != nullptr) protection->charge(application, member->ask->size(), node, access);
    draft.grant(application, *member, node);
  }
  return true;
}

}  // namespace troupe
