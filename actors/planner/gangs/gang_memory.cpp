#include "actors/planner/gangs/gang_memory.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

Forecast& GangMemory::forecast_for(const std::shared_ptr<const WaitingGang>& gang, bool backfill, Draft& draft) {
  // More than one is kept, as the gangs of several queues take turns at being first when the queues' shares change.
  constexpr std::size_t max_forecasts = 8;
  const auto kept = std::ranges::find_if(forecasts_, [&](const Forecast& each) {
    return &each.waiting() == gang.get() ||
           (each.has_backfill() == backfill && gang->has_the_future_of(each.waiting(), draft));
  });
  if (kept != forecasts_.end()) {
    forecasts_.splice(forecasts_.begin(), forecasts_, kept);
    return forecasts_.front();
  }
  if (forecasts_.size() == max_forecasts) forecasts_.pop_back();
  return forecasts_.emplace_front(gang, future_room, backfill);
}

SkipCache& GangMemory::hopeless(Draft& draft) {
  const ClusterModel& model = draft.model();
  const std::uint64_t changes =
      future_room.lasting_changes().end() + model.constraints.changes() + model.nodes.resizes();
  const bool has_new_hope = std::exchange(hopeless_since_, changes) != changes;
  if (has_new_hope) hopeless_.clear();
  const bool has_freed_a_slot = std::exchange(has_freed_a_slot_, false);
  if (has_freed_a_slot) hopeless_.wake({}, draft);
  if (std::exchange(urgent_changes_, model.applications.urgent_changes()) != urgent_changes_ || has_new_hope ||
      (has_freed_a_slot && std::exchange(an_urgent_gang_lacks_a_slot, false)))
    last_hopeless_urgent = {};
  return hopeless_;
}

void GangMemory::forget(ApplicationId application) {
  if (const std::shared_ptr<const WaitingGang> gone = waiting.forget(application))
    forecasts_.remove_if([&](const Forecast& each) { return &each.waiting() == gone.get(); });
}

void GangMemory::clear() {
  waiting.clear();
  forecasts_.clear();
  hopeless_.clear();
  last_hopeless_urgent = {};
  stuck_repairs.clear();
}

}  // namespace troupe
