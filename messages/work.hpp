#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/devices/device_inputs.hpp"
#include "messages/flavor.hpp"
#include "messages/notices.hpp"
#include "messages/offers.hpp"
#include "messages/views.hpp"

// Work is the batch of events that one actor gets in a round, and a report is its answer. Node work goes straight to
// the node; application work travels down the queue tree.
namespace troupe {

struct DeviceCatalog;

namespace to_node {

struct SetCapacity {
  Shape capacity;
};
struct SetDrained {
  bool drained = false;
};
struct SetTraits {
  NodeTraitsPtr traits;
};
struct SetFlavors {
  FlavorsPtr flavors;
};
struct SetDeviceCatalog {
  std::shared_ptr<const DeviceCatalog> catalog;
};
struct PutPool {
  std::shared_ptr<const PutDevicePool> input;
};
// A planned placement, which the node may refuse.
struct Commit {
  Allocation allocation;
};
// Adds or updates an allocation, whether or not it fits.
struct Occupy {
  Allocation allocation;
};
struct Vacate {
  AskId ask{};
};
struct Reserve {
  Reservation reservation;
};
struct Unreserve {
  AskId ask{};
};
struct Remove {};

}  // namespace to_node

using NodeEvent = std::variant<to_node::Commit, to_node::Occupy, to_node::Vacate, to_node::Reserve, to_node::Unreserve,
                               to_node::SetCapacity, to_node::SetDrained, to_node::SetTraits, to_node::SetFlavors,
                               to_node::SetDeviceCatalog, to_node::PutPool, to_node::Remove>;

struct NodeWork {
  NodeSlot node = 0;
  absl::InlinedVector<NodeEvent, 1> events;
};

struct NodeReport {
  NodeSlot node = 0;
  NodeRoom room;
  std::vector<AskId> refused;
  std::vector<AskPtr> mischarged;  // allocations and firm reservations that are not charged for its flavors
  std::vector<AllocationTraits> traits_changes;  // the allocations with traits that came, changed or went, in order
  NodeRef removed;                               // set if the node was removed
  std::vector<AskPtr> lost;                      // with a removal: everything that occupied or had reserved it
};

namespace to_application {

// An application's first event. Its queue fills in the refusal if it rejects the gang.
struct Admit {
  std::string refusal;
  bool whole_gangs = false;
};
struct Put {
  AskPtr ask;
  NodeRef running_on;
  EvictionPtr eviction;  // from before a restart
  Time counts_since = never;
  ReservedNode reservation;  // from before a restart
};
struct Release {
  std::string key;
  Termination type{};
};
struct Remove {
  bool completes = false;
};
struct LosePartition {};
struct LoseNode {
  AskPtr ask;
  NodeRef node;
};
// The node has found that the ask is not charged for its flavors.
struct Recharge {
  AskPtr ask;
  NodeRef node;
  FlavorsPtr flavors;
};
struct RunTimers {};
// Allocates an ask, in the form that it has on that node. The node has committed the allocation already.
struct Grant {
  AskPtr ask;
  NodeRef node;
  // The ask replaces a placeholder, but on another node.
  bool relocation = false;
  AskId placeholder{};  // the placeholder that a relocation releases, if the planner chose one
};
// Replaces the placeholder with the real ask, on the placeholder's node.
struct Replace {
  AskPtr ask;
  AskPtr placeholder;
};
// Starts, moves or, with no node, ends a reservation.
struct Reserve {
  AskPtr ask;
  NodeRef node;
  bool evicts = false;
};
// A reload has made the application's queue unschedulable, or schedulable again.
struct Suspend {
  bool suspended = false;
};
// Somebody has acted on the application.
struct TakeAct {
  Act act;
  bool fails_it = false;
};
// The application is held, by an act or with its queue. Null: no longer.
struct SetHold {
  ReasonPtr hold;
};
// A promoted application of its queue waits, so it gives up the reservations that evicted nobody and require no node.
struct GiveWay {};
// Gives an allocation notice or, if none is left to give, evicts it.
struct Evict {
  AskPtr ask;
  std::string_view why;
  AskPtr preemptor;      // null if a quota is enforced
  EvictionPtr eviction;  // if the planner gives none, the partition makes it from the above
};
// Nobody needs the room of an allocation that is under notice.
struct CallOff {
  AskPtr ask;
};
struct BackOff {
  Time until;
};
// The application is lent room that is set aside for a waiting gang.
struct Backfill {};
// A backfilled application has run past its maximum running time, and the gang needs its room.
struct Overrun {
  std::string for_whom;  // the end of the victims' message; the partition fills it in
};
// More nodes would let this ask run.
struct WantScaleUp {
  AskPtr ask;
};
struct SetGang {
  GangRulesPtr rules;
};

// Gives a vacancy room on a node, which has it already. With no node, the vacancy keeps only its quota.
struct MoveVacancy {
  AskId vacancy{};
  NodeRef node;
};

// A replacement has taken the vacancy's place.
struct EndVacancy {
  AskId vacancy{};
};

// A member cannot use any of the gang's placeholders, so the members that exist are to be placed without them.
struct SparePlaceholders {
  AskPtr only;  // if set, only this one goes, as it overfills its node
};

// A replacement has waited too long. The other members are evicted, so that the gang queues whole.
struct GiveUpRepair {};

// The round's planning is over. Sent to the applications that reported `awaits_planning`.
struct EndPlanning {};

}  // namespace to_application

using ApplicationEvent =
    std::variant<to_application::Put, to_application::Grant, to_application::Release, to_application::Admit,
                 to_application::Remove, to_application::LosePartition, to_application::LoseNode,
                 to_application::RunTimers, to_application::Reserve, to_application::Evict, to_application::BackOff,
                 to_application::Replace, to_application::Backfill, to_application::Overrun,
                 to_application::WantScaleUp, to_application::Suspend, to_application::EndPlanning,
                 to_application::SetGang, to_application::MoveVacancy, to_application::EndVacancy,
                 to_application::SparePlaceholders, to_application::GiveUpRepair, to_application::CallOff,
                 to_application::Recharge, to_application::TakeAct, to_application::SetHold, to_application::GiveWay>;

struct ApplicationWork {
  ApplicationId id{};
  Time now;
  ApplicationSpecPtr joins;  // set for a new application
  std::vector<ApplicationEvent> events;
  RuntimeRules runtime_rules;  // its queue fills these in
};

struct NodeChange {
  NodeRef node;
  NodeEvent event;
};

struct ApplicationReport {
  ApplicationOfferPtr offer;
  std::vector<Notice> notices;
  std::vector<NodeChange> node_changes;
  EventBatch event_batch;  // the partition fills in its subject
  // Set if usage has grown with no check of the quotas, as when the shim adds or resizes an allocation: the latest
  // time.
  std::optional<Time> usage_reported;
  bool awaits_planning = false;  // its next state depends on what this round places
  bool ended = false;
  ApplicationViewPtr record;  // the final view of an ended application, for the history

  void note_usage(Time since) { usage_reported = std::max(usage_reported.value_or(since), since); }
};

struct QueueWork {
  QueueId id{};
  Time now;
  QueueSettingsPtr settings;  // set for a new queue, or a change
  Resources ceiling;          // the tightest of the ancestors' maximums, leaving out the root's
  Shape capacity;             // of the cluster
  Duration parent_half_life{};
  std::shared_ptr<const QueuePast> past;  // from before a restart, or from a removed queue with this path
  bool quota_enforced = false;
  bool retire = false;
  std::vector<ApplicationWork> applications;
  std::vector<QueueWork> children;
};

struct QueueReport {
  std::vector<QueueOfferPtr> offers;  // of every queue that took part, the sender's last
  std::vector<ApplicationReport> applications;
  std::optional<Time> usage_reported;
  bool retired = false;
};

}  // namespace troupe
