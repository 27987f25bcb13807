#pragma once

#include "actors/partition/outgoing_work.hpp"
#include "actors/planner/model/cluster_model.hpp"

// The partition's part in holds and promotions.
namespace troupe {

// Works out whether an act or a queue holds the application, and tells it of any change.
void update_hold(ApplicationEntry& application, const QueueIndex& queues, OutgoingWork& outgoing);

// If this offer brings a promoted application into its queue's line, has those behind it give up their reservations.
void make_way_for(const ApplicationEntry& application, const ApplicationOffer& next, const QueueIndex& queues,
                  OutgoingWork& outgoing);

}  // namespace troupe
