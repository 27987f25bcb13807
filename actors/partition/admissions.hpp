#pragma once

#include <vector>

#include "actors/partition/queue_placement.hpp"
#include "actors/planner/model/cluster_model.hpp"

namespace troupe {

// A new application's queue: the one that admitted it before a restart, else the one that the placement rules give.
Placement queue_for(const ApplicationSpec& spec, const ClusterModel& model);

// Tells each Placed among an application's notices where the application is charged now.
void add_admission(const ApplicationEntry& application, const QueueIndex& queues, std::vector<Notice>& notices);

}  // namespace troupe
