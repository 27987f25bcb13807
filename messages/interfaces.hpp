#pragma once

#include <cstdint>
#include <memory>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "messages/fleet_work.hpp"
#include "messages/options.hpp"
#include "messages/requests.hpp"

// The typed actor interfaces. Only the actors' shells and the runtime include this, and with it CAF.
namespace troupe {

// Ends an actor. Its parent sends it after the actor's last answer.
struct Stop {};
// An actor's alarm has gone off. See Shell::tick_by.
struct Tick {};
// Asks a node or an application for its view, which goes to the partition.
struct Describe {};
// Asks a node for its occupants, which go to the partition.
struct ListOccupants {};
struct Done {};

// An application tells the partition that one of its timers has run out, so that the next round runs it.
struct TimerDue {
  ApplicationId application{};
};

// A shim registers: all state is dropped, and the partitions start afresh.
struct Register {
  std::shared_ptr<const Configuration> configuration;
};

struct Reconfigure {
  std::shared_ptr<const Configuration> configuration;
};

struct ReconfigurePartition {
  std::shared_ptr<const PartitionConfig> config;  // null if the partition is left out
};

// Tells apart partitions that have had the same name, so that late output of an old one is recognised.
enum class Epoch : std::uint64_t {};

struct PartitionOutput {
  Epoch epoch{};
  Notices notices;
};

using NodeHandle = caf::typed_actor<caf::reacts_to<NodeGrants>, caf::reacts_to<NodeWork>, caf::reacts_to<Describe>,
                                    caf::reacts_to<ListOccupants>, caf::reacts_to<Stop>>;

using FleetHandle = caf::typed_actor<caf::reacts_to<NodeReport>, caf::reacts_to<FleetWork>, caf::reacts_to<FleetGrants>,
                                     caf::reacts_to<FleetQuery>, caf::reacts_to<Stop>>;

using ApplicationHandle = caf::typed_actor<caf::reacts_to<ApplicationWork>, caf::reacts_to<Describe>,
                                           caf::reacts_to<Tick>, caf::reacts_to<Stop>>;

// A new application, which its queue spawned, gives the partition its handle.
struct Introduce {
  ApplicationId id{};
  ApplicationHandle application;
};

// What a queue answers to: another queue, or the partition.
using QueueParentHandle = caf::typed_actor<caf::reacts_to<QueueReport>>;

using QueueHandle = caf::typed_actor<caf::reacts_to<ApplicationReport>, caf::reacts_to<QueueWork>,
                                     caf::reacts_to<QueueReport>, caf::reacts_to<Stop>>;

using PartitionHandle =
    caf::typed_actor<caf::reacts_to<FleetReport>, caf::reacts_to<QueueReport>, caf::reacts_to<Request>,
                     caf::reacts_to<Introduce>, caf::reacts_to<NodeView>, caf::reacts_to<Occupants>,
                     caf::reacts_to<ApplicationView>, caf::reacts_to<TimerDue>, caf::reacts_to<Tick>,
                     caf::replies_to<Query>::with<PartitionView>, caf::replies_to<ReconfigurePartition>::with<Done>,
                     caf::reacts_to<Stop>>;

// The link is the runtime's only way into the actors.
using LinkHandle = caf::typed_actor<caf::reacts_to<Request>, caf::reacts_to<PartitionOutput>,
                                    caf::replies_to<Query>::with<PartitionView>, caf::replies_to<Register>::with<Done>,
                                    caf::replies_to<Reconfigure>::with<Done>, caf::reacts_to<Stop>>;

// The runtime's side of the link.
using ShimHandle = caf::typed_actor<caf::reacts_to<Notices>, caf::reacts_to<StartedOver>>;

}  // namespace troupe

// Messages never leave the process, so they need no serialisation.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::ApplicationReport)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::ApplicationView)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::ApplicationWork)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Describe)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Done)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::FleetGrants)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::FleetQuery)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::FleetReport)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::FleetWork)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Introduce)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::ListOccupants)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::NodeGrants)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::NodeReport)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::NodeView)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::NodeWork)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Notices)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Occupants)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::PartitionOutput)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::PartitionView)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Query)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::QueueReport)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::QueueWork)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Reconfigure)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::ReconfigurePartition)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Register)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Request)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::StartedOver)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Stop)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::Tick)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(troupe::TimerDue)
