#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "actors/planner/gangs/forecast.hpp"
#include "actors/planner/gangs/stuck_repairs.hpp"
#include "actors/planner/gangs/waiting_gangs.hpp"

namespace troupe {

// What one plan leaves for the next about the gangs that wait. Its parts follow the model's change logs by themselves.
class GangMemory {
 public:
  GangMemory() = default;
  GangMemory(const GangMemory&) = delete;
  GangMemory& operator=(const GangMemory&) = delete;

  // A kept forecast that serves the gang, or a new one.
  Forecast& forecast_for(const std::shared_ptr<const WaitingGang>& gang, bool backfill, Draft& draft);
  // Drops the forecast that `forecast_for` returned last.
  void drop_latest_forecast() { forecasts_.pop_front(); }
  // The offers and chunks that have no gang that could be first. If `uses_future_room`, the future room must be fresh.
  SkipCache& hopeless(Draft& draft);
  // An application has ceased to count towards `maxapplications`.
  void note_freed_slot() { has_freed_a_slot_ = true; }
  // The application has a new offer, or has ended.
  void forget(ApplicationId application);
  // A quota, a limit or a policy has changed.
  void clear();

  WaitingGangs waiting;
  FutureRoom future_room;
  bool uses_future_room = false;  // whether it has been needed since there was last no gang that waited
  HeldRoom held;
  StuckRepairs stuck_repairs;
  // The urgent gangs up to this one are hopeless or stopped. `hopeless` keeps it true.
  ApplicationId last_hopeless_urgent{};
  bool an_urgent_gang_lacks_a_slot = false;

 private:
  std::list<Forecast> forecasts_;  // the one that was used last comes first
  SkipCache hopeless_;
  bool has_freed_a_slot_ = false;
  std::uint64_t urgent_changes_ = 0;
  std::uint64_t hopeless_since_ = 0;  // the changes that could give hope, counted when `hopeless_` was last cleared
};

}  // namespace troupe
