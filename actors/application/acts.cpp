// What a hold, a promotion and a cancellation do to an application.
#include "actors/application/application.hpp"

namespace troupe {

void Application::handle(to_application::TakeAct& event) {
  if (!is_live(state_)) return;
  const Act& act = event.act;
  // It may have its reservations only by its promotion.
  if (act.kind == Act::Kind::Demote && acts_ && acts_->promoted() != Time()) give_way();
  auto acts = acts_ ? std::make_shared<Acts>(*acts_) : std::make_shared<Acts>();
  acts->place_of(act) = act;
  acts_ = std::move(acts);
  holdings_.event_batch().add({.kind = EventRecord::doing(act.kind), .note = act.by, .waited = now_ - act.time});
  if (event.fails_it) cancel();
}

void Application::cancel() {
  update_state(Cause::Cancellation);
  for (AllocationEntry* entry : holdings_.all()) {
    cancel_replacement(*entry);
    time_out(*entry, "the application was cancelled", Released::Cause::Cancelled);
  }
  update_state();
}

void Application::handle(to_application::SetHold& event) {
  hold_ = std::move(event.hold);
  if (!hold_) return;
  for (AllocationEntry* entry : holdings_.all()) {
    if (entry->waiting.reservation.node) unreserve(*entry);
  }
}

void Application::give_way() {
  for (AllocationEntry* entry : holdings_.all()) {
    if (entry->waiting.reservation.node && !entry->reservation().is_firm()) unreserve(*entry);
  }
}

bool Application::gang_has_begun() const {
  return holdings_.any_in_flight() || (gang_ ? gang_->started() : holdings_.facts().real_allocations > 0);
}

// Until a held gang has begun, its timeout does not run. It gives up its room too, if the shim will ask for that again.
void Application::review_hold() {
  const bool was_paused = std::exchange(placeholder_timer_paused_, hold_ && !gang_has_begun());
  if (placeholder_timer_paused_) {
    placeholder_deadline_ = never;
    placeholder_timeout_ = spec_->whole_placeholder_timeout();
  }
  if (holdings_.facts().placeholders == 0) return;
  if (was_paused && !placeholder_timer_paused_) placeholder_deadline_ = later(now_, placeholder_timeout_);
  if (!placeholder_timer_paused_ || !spec_->renews_placeholders) return;
  for (AllocationEntry* entry : holdings_.all()) {
    if (!entry->ask().placeholder || !entry->is_unreleased()) continue;
    entry->yields = true;
    time_out(*entry, "its gang is held", Released::Cause::Held);
  }
  if (gang_) review_gang();
}

}  // namespace troupe
