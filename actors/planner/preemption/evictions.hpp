#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/planner/model/cluster_model.hpp"

// What a victim is told, and how much notice it gets.
namespace troupe {

// The end of a victim's message, which names the application and the queue that get its room.
std::string for_whom(const ApplicationEntry& application, const ClusterModel& model);

// The eviction that the planner has just decided on, with the notice that the victim's queue gives.
EvictionPtr eviction_for(const to_application::Evict& decision, const ClusterModel& model, Time now);

// An eviction that the shim reports. Whatever time it claims, it gets no more notice than its queue gives.
EvictionPtr restored_eviction(Eviction reported, const QueuePolicy& policy, Time now);

// The shim's budgets know nothing of notices, so the model takes those off itself. This is how many one budget covers.
std::int64_t notices_under(std::string_view budget, const ApplicationIndex& applications);
// Charges the restored notices among these to their budgets, and gives back the ones that are called off.
void count_notices(const std::vector<Notice>& notices, DisruptionBudgets& budgets);

}  // namespace troupe
