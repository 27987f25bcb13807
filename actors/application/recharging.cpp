// Charging an application's allocations for the flavors of their nodes, where the planner has not done so.
#include "actors/application/application.hpp"

namespace troupe {

void Application::handle(to_application::Recharge& event) {
  if (event.ask->vacancy) {
    if (gang_) gang_->vacancies().recharge(event.ask->id, event.node, event.flavors);
    return;
  }
  AllocationEntry* entry = holdings_.find(event.ask->key);
  if (entry == nullptr) return;
  const ReservedNode& reservation = entry->waiting.reservation;
  if (entry->node != event.node && !(reservation.awaits_victims && reservation.node == event.node)) return;
  AskPtr charged = charged_for(entry->waiting.ask, event.flavors);
  if (entry->node && !charged->charge().fits_in(entry->ask().charge())) report_.note_usage(now_);
  holdings_.change(*entry, [&](AllocationEntry& changed) { changed.waiting.ask = std::move(charged); });
  if (entry->phase == AllocationEntry::Phase::Allocated) record_charge(entry->ask());
}

}  // namespace troupe
