#pragma once

#include <caf/fwd.hpp>

#include "messages/interfaces.hpp"

// How each kind of actor is started: the only thing that one actor's folder knows of another's.
namespace troupe {

// What every actor of a partition is given at its start.
struct PartitionContext {
  SchedulerOptions options;
  PartitionHandle partition;
};

LinkHandle spawn_link(caf::actor_system& system, const SchedulerOptions& options, ShimHandle shim);

// These are monitored by `parent`.
PartitionHandle spawn_partition(caf::local_actor& parent, const SchedulerOptions& options, LinkHandle link, Epoch epoch,
                                std::shared_ptr<const PartitionConfig> config);
FleetHandle spawn_fleet(caf::local_actor& parent, const PartitionContext& partition_context);
NodeHandle spawn_node(caf::local_actor& parent, const PartitionContext& partition_context, FleetHandle fleet,
                      NodeRef node);
QueueHandle spawn_queue(caf::local_actor& parent, const PartitionContext& partition_context,
                        QueueParentHandle answers_to);
ApplicationHandle spawn_application(caf::local_actor& parent, const PartitionContext& partition_context,
                                    QueueHandle queue, const ApplicationWork& first, std::string queue_path);

}  // namespace troupe
