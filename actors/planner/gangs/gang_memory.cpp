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
  return forecasts_.emplace_front(gang, outlook, backfill);
}

SkipCache& GangMemory::hopeless(Draft& draft) {
  const ClusterModel& model = draft.model();
  const std::uint64_t changes = outlook.lasting_changes().end() + model.constraints.changes() + model.nodes.resizes();
  if (std::exchange(hopeless_since_, changes) != changes) hopeless_.clear();
  if (std::exchange(has_freed_a_slot_, false)) hopeless_.wake({}, draft);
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
  stuck_repairs.clear();
}

}  // namespace troupe
