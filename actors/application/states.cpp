// An application's transitions, the timers that drive them, and what its state means for scheduling.
#include "actors/application/application.hpp"

namespace troupe {
namespace {

// Bounds the state log of an application that goes idle and comes back for months.
constexpr std::size_t max_logged_states = 256;

}  // namespace

void Application::update_state(Cause cause) {
  LifecycleFacts facts = holdings_.facts();
  if (facts.placeholders == 0) placeholder_deadline_ = never;
  if (facts.asks + facts.placeholders + facts.real_allocations == 0) {
    holds_user_slot_ = false;
    run_ = {};
    // The ask that interrupted Completing was withdrawn before any plan saw it, so the timer starts again.
    if (std::exchange(revived_, false)) completing_deadline_ = later(now_, completing_timeout_);
  }
  facts.cause = cause;
  facts.gang_complete = facts.placeholders > 0 && holdings_.placeholder_total() == spec_->gang;
  while (true) {
    facts.revived = revived_;
    facts.completing_timeout_over = completing_timeout_over_;
    const Transition* transition = next_transition(state_, facts);
    if (transition == nullptr) return;
    enter(*transition);
    facts.cause = Cause::None;
  }
}

void Application::enter(const Transition& transition) {
  state_ = transition.to;
  if (state_log_.size() == max_logged_states) state_log_.erase(state_log_.begin());
  state_log_.emplace_back(now_, state_);
  EventRecord record{EventRecord::entering(state_)};
  if (state_ == ApplicationState::Rejected) record.note = refusal_;
  if (state_ == ApplicationState::Failing) record.note = transition.message;
  // No wait is recorded if the shim reported the application as running already, as after a restart.
  if (state_ == ApplicationState::Running && !std::exchange(has_started_, true) && !report_.usage_reported) {
    record.waited = waited_since(since_);
  }
  holdings_.event_batch().add(record);
  if (!transition.message.empty()) {
    report_.notices.emplace_back(StateChange{spec_->name, state_, now_, transition.message});
  }
  revived_ = false;
  completing_timeout_over_ = false;
  completing_deadline_ = state_ == ApplicationState::Completing ? later(now_, completing_timeout_) : never;
}

void Application::handle(to_application::RunTimers& /*event*/) {
  if (placeholder_deadline_ <= now_) {
    placeholder_deadline_ = never;
    time_out_placeholders();
  }
  if (completing_deadline_ <= now_) {
    completing_deadline_ = never;
    completing_timeout_over_ = true;
    for (AllocationEntry* unused : holdings_.all()) time_out(*unused, "the application has completed");
    update_state();
  }
}

void Application::handle(to_application::Overrun& event) {
  run_.overran = true;
  const std::string_view why = runtime_rules_.limit_for(spec_->max_runtime, pods_have_deadlines_) == spec_->max_runtime
                                   ? "it has overrun its troupe/maxRuntime, and a gang needs its room"
                                   : "it has overrun the running-time limit of its queue, and a gang needs its room";
  const auto eviction = std::make_shared<const Eviction>(Eviction{std::string(why) + event.for_whom, now_, now_});
  for (AllocationEntry* entry : holdings_.all()) {
    if (entry->ask().permanent || (entry->ask().traits && entry->ask().traits->overdue)) continue;
    if (entry->partner != nullptr) cancel_replacement(*entry);
    if (entry->is_unreleased()) holdings_.record(entry->ask(), {.kind = Kind::OtherVictim, .note = eviction->why});
    time_out(*entry, eviction->why, Released::Cause::Overran, eviction);
  }
  update_state();
}

// Ends an empty application without the completing timeout. A Failing one becomes Failed, and a New one stays New.
void Application::complete_now() {
  update_state();  // leaves Resuming
  update_state(Cause::AskOrPlaceholderWent);
  completing_timeout_over_ = true;
  update_state();
}

void Application::time_out_placeholders() {
  const bool never_started = state_ == ApplicationState::Accepted;
  // A Soft gang that has not started goes on as an ordinary application.
  if (gang_ && !spec_->hard && !gang_->started() && (never_started || gang_->follows_placeholders())) set_gang(nullptr);
  update_state(spec_->hard ? Cause::HardTimeout : Cause::SoftTimeout);
  for (AllocationEntry* entry : holdings_.all()) {
    if (never_started || entry->ask().placeholder) time_out(*entry, "the placeholder timeout ran out");
  }
  update_state();
}

// Drops a waiting ask at once, or begins the release of an allocation. One that is being released is left alone.
void Application::time_out(AllocationEntry& entry, std::string_view why, Released::Cause cause,
                           const EvictionPtr& eviction) {
  if (entry.is_unreleased()) {
    begin_release(entry, Allocation::Stage::TimingOut, {.message = why, .cause = cause, .eviction = eviction});
  } else if (entry.phase != AllocationEntry::Phase::Allocated) {
    report_.notices.emplace_back(Released{entry.waiting.ask, Termination::Timeout, why, cause, eviction});
    if (entry.ask().placeholder && !entry.spare) ++holdings_.group_of(entry).counts.unreplaced;
    free(entry, Kind::TimedOut, "");
  }
}

ApplicationOfferPtr Application::offer() {
  using enum ApplicationState;
  auto offer = std::make_shared<ApplicationOffer>();
  offer->id = id_;
  offer->state = state_;
  offer->since = since_;
  offer->backoff_until = backoff_until_;
  holdings_.fill(*offer);
  offer->gang.deadline = placeholder_deadline_;
  offer->gang.declared = !spec_->gang.empty();
  offer->gang.has_topology = !spec_->topology.empty() || !spec_->preferred_topology.empty();
  offer->gang.asked_in_full = gang_formed_ || spec_->gang.fits_in(holdings_.gang_total());
  gang_formed_ |= offer->gang.asked_in_full && offer->gang.waiting == 0;
  const bool awaits_victims = !offer->resources.awaiting.empty();
  if (gang_) gang_->fill(*offer);
  offer->runtime_limit = runtime_rules_.limit_for(spec_->max_runtime, pods_have_deadlines_);
  offer->ends = end_of(run_.started, offer->runtime_limit);
  offer->backfilled = run_.backfilled;
  offer->overran = run_.overran;
  offer->acts = acts_;
  offer->hold = hold_;
  if (hold_) offer->resources.on_hold = offer->resources.pending;
  if (placeholder_timer_paused_) offer->asks[Step::Relocation].clear();
  const bool starting = (state_ == Accepted || state_ == Resuming) && offer->allocations > 0;
  offer->holds_queue_slot = !removed_ && (state_ == Running || starting || awaits_victims);
  offer->holds_user_slot = !removed_ && (holds_user_slot_ || awaits_victims);
  offer->summary.any_application_started = offer->holds_queue_slot;
  return offer;
}

}  // namespace troupe
