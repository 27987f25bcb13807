#include "actors/planner/gangs/first_gang.hpp"

#include <algorithm>

#include "actors/planner/gangs/pack_now.hpp"

namespace troupe {

std::optional<Protection> FirstGangStep::find(Time& deadline) {
  memory_.held.forget_charges();
  if (!draft_.model().queues.root().offer->has_asks[Step::WholeGang]) {
    memory_.uses_future_room = false;
  } else if (memory_.uses_future_room) {
    // Only fresh allocation lists show whether the gangs that were hopeless still are.
    if (!draft_.has_allocation_lists()) return std::nullopt;
    fresh_future_room();
  }
  SkipCache& hopeless = memory_.hopeless(draft_);
  deadline = std::min(deadline, consider_urgent_gangs(hopeless));
  if (!protection_ && !draft_.stopped())
    deadline = std::min(deadline, Walk(draft_, Step::WholeGang, *this, hopeless).run());
  if (protection_ || !draft_.stopped()) draft_.set_first_gang(found_);
  return std::move(protection_);
}

// Returns when time alone may change the answer.
Time FirstGangStep::consider_urgent_gangs(SkipCache& hopeless) {
  const ApplicationIndex& applications = draft_.model().applications;
  const std::set<ApplicationId>& urgent = applications.urgent_gangs();
  for (auto id = urgent.upper_bound(memory_.last_hopeless_urgent); id != urgent.end(); ++id) {
    const ApplicationEntry& entry = applications.at(*id);
    if (!entry.is_stopped() && !hopeless.find(entry.offer.get(), Step::WholeGang, draft_.now())) {
      ApplicationDraft application = draft_.application(entry);
      const GangProgress& gang = entry.offer->gang;
      const bool may_run = application.may_run();
      if (may_run && gang.waits_whole(application.leaf().policy()) && gang.is_ready()) consider_gang(application);
      if (protection_ || draft_.stopped()) break;
      memory_.an_urgent_gang_lacks_a_slot |= !may_run;
      hopeless.add(entry.offer, Step::WholeGang, {.on_any_change = !may_run});
    }
    memory_.last_hopeless_urgent = *id;
  }
  return draft_.take_retry();
}

bool FirstGangStep::passes_over(const ApplicationOffer& application) {
  return !draft_.has_come(application.backoff_until);
}

bool FirstGangStep::rules_out_gangs(QueueDraft& leaf, const ApplicationChunk& chunk) {
  const auto may_be_first = [&](const ApplicationDraft& application, const WaitingGang& waiting) {
    if (!waiting.is_within_bounds(draft_))
      return application.fits_quotas(waiting.quota()) && waiting.may_fit_now(draft_, nullptr);
    return !has_fresh_future_room_ || waiting.may_fit_eventually(draft_, memory_.future_room);
  };
  Triggers triggers;
  if (!memory_.waiting.all_fail(Step::WholeGang, chunk, leaf, draft_, may_be_first, triggers)) return false;
  set_triggers(std::move(triggers));
  return true;
}

const FutureRoom& FirstGangStep::fresh_future_room() {
  memory_.uses_future_room = true;
  if (!std::exchange(has_fresh_future_room_, true)) memory_.future_room.refresh(draft_.model(), draft_.now());
  return memory_.future_room;
}

StepHandler::Verdict FirstGangStep::consider_gang(ApplicationDraft& application) {
  const std::shared_ptr<WaitingGang> waiting = memory_.waiting.of(application, draft_);
  set_triggers(Triggers());                               // whatever could give it hope clears the cache
  if (waiting->awaits_victims()) return Verdict::Passed;  // its reservations hold its room
  if (!protect_if_it_fits(application, *waiting) && waiting->is_within_bounds(draft_) && draft_.has_allocation_lists())
    look_ahead(application, waiting);
  return Verdict::Passed;
}

bool FirstGangStep::protect_if_it_fits(ApplicationDraft& application, const WaitingGang& waiting) {
  const auto packing = application.fits_quotas(waiting.quota())
                           ? pack_now(draft_, waiting, nullptr, flavor_quota_of_gang(application))
                           : std::nullopt;
  if (!packing) return false;
  HeldRoom::Spares spares;
  for (const auto& [member, node] : *packing)
    spares.try_emplace(node, draft_.nodes()[node].room.free).first->second -= member->ask->size();
  memory_.held.replace(std::move(spares));
  protect(application, {charge_of(*packing, draft_.model().flavors),
                        shared_quotas_of(application.entry(), draft_.model()), draft_.now(),
                        /*fits_now=*/true});
  return true;
}

void FirstGangStep::look_ahead(ApplicationDraft& application, const std::shared_ptr<WaitingGang>& waiting) {
  const FutureRoom& future_room = fresh_future_room();
  if (!waiting->may_fit_eventually(draft_, future_room) || waiting->still_has_no_room_ever(draft_, future_room)) return;
  Forecast& forecast = memory_.forecast_for(waiting, application.leaf().policy().backfill, draft_);
  if (!forecast.update(application.entry(), draft_)) {
    memory_.drop_latest_forecast();
    waiting->note_no_room_ever(draft_, future_room);
    return;
  }
  const Time start = forecast.start(draft_.now());
  if (start == draft_.now()) {
    for (const ApplicationId each : forecast.overrunners_in_the_way(draft_))
      draft_.tell(each, to_application::Overrun{});
  }
  // No nodes are set aside while a quota keeps the gang waiting for an unknown time, as they would idle for nothing.
  if (fits_all(forecast.charge(), forecast.quotas())) {
    forecast.hold(memory_.held);
  } else {
    memory_.held.replace({});
  }
  protect(application, {forecast.charge(), forecast.quotas(), start});
}

// Nothing records since when a gang was first before a restart, so that counts from its newest member's creation.
Time FirstGangStep::first_since(const ApplicationDraft& application) const {
  const auto& clocks = application.entry().spec->gang_clocks;
  if (clocks && draft_.now() == draft_.model().started) return std::min(clocks->first_since, draft_.now());
  const GangOffer* life = application.offer().gang.with_members();
  if (life == nullptr || earlier_.id != ApplicationId{}) return draft_.now();
  Time newest{};
  for (const WaitingAsk& member : life->members) newest = std::max(newest, member.ask->created);
  return !clocks && newest < draft_.model().started ? newest : draft_.now();
}

void FirstGangStep::protect(ApplicationDraft& application, Protection::Due due) {
  found_.id = application.id();
  found_.since = earlier_.id == found_.id ? earlier_.since : first_since(application);
  found_.start = due.start;
  // Work that was waiting already does not go before a gang that is being repaired.
  const GangOffer* life = application.offer().gang.life.get();
  const Time since = life != nullptr && life->goes_first() ? Time::min() : found_.since;
  protection_.emplace(draft_, application, std::move(due), memory_.held, since);
}

}  // namespace troupe
