// The table of events.
#include <array>
#include <vector>

#include "runtime/records/event.hpp"

namespace troupe {
namespace event_table {
namespace {

using Kind = EventRecord::Kind;
using enum EventChange;
using enum EventForm::Field;
using enum EventForm::Tone;

constexpr EventType request = EventType::Request;
constexpr EventType app = EventType::App;
constexpr EventType node = EventType::Node;
constexpr EventType queue = EventType::Queue;
constexpr EventType usergroup = EventType::UserGroup;

constexpr EventForm ask_goes{app, Remove, 100, "ask", Application, Name, "The ask {name} is dropped."};
constexpr EventForm other_victim{request, None, 0, "victim", Name, Application, "{name} is to be preempted, as {note}.",
                                 Warning};
constexpr EventForm node_loses{node, Remove, 303, "allocation", Place, Name, "{name} of {app} leaves node {place}."};
constexpr EventForm user_gains{
    usergroup, Add, 603, "user-usage", User, Queue, "User {user} takes {amounts} in queue {queue}."};
constexpr EventForm user_loses{
    usergroup, Remove, 603, "user-usage", User, Queue, "User {user} frees {amounts} in queue {queue}."};
constexpr EventForm group_gains{
    usergroup, Add, 604, "group-usage", Group, Queue, "Group {group} takes {amounts} in queue {queue}."};
constexpr EventForm group_loses{
    usergroup, Remove, 604, "group-usage", Group, Queue, "Group {group} frees {amounts} in queue {queue}."};

auto by_kind() {
  const std::initializer_list<std::pair<Kind, std::vector<EventForm>>> rows{
      {Kind::Submitted, {{app, Add, 203, "submitted", Application, Nothing, "{app} is submitted by {user}."}}},
      {Kind::Accepted, {{app, Set, 204, "accepted", Application, Nothing, "{app} is accepted."}}},
      {Kind::Running, {{app, Set, 206, "running", Application, Nothing, "{app} is running."}}},
      {Kind::Completing,
       {{app, Set, 207, "completing", Application, Nothing, "{app} has nothing left to run, and is completing."}}},
      {Kind::Completed, {{app, Set, 208, "completed", Application, Nothing, "{app} has completed."}}},
      {Kind::Failing,
       {{app, Set, 209, "failing", Application, Nothing, "{app} is failing: {note}.", Warning, "{note}"}}},
      {Kind::Failed, {{app, Set, 210, "failed", Application, Nothing, "{app} has failed.", Warning}}},
      {Kind::Resuming,
       {{app, Set, 211, "resuming", Application, Nothing, "The gang of {app} has timed out; it goes on without.",
         Warning}}},
      {Kind::Rejected,
       {{app, Set, 202, "rejected", Application, Nothing, "{app} is rejected: {note}.", Warning, "{note}"}}},
      {Kind::Expired, {{app, Set, 212, "expired", Application, Nothing, "The record of {app} has expired."}}},
      {Kind::Joined, {{queue, Add, 405, "application", Queue, Application, "{app} joins queue {queue}."}}},
      {Kind::Left,
       {{app, Remove, 0, "left", Application, Nothing, "{app} is no longer active."},
        {queue, Remove, 405, "application", Queue, Application, "{app} leaves queue {queue}."}}},
      {Kind::Linked, {{usergroup, Set, 602, "link", Group, Application, "{app} counts for group {group}."}}},
      {Kind::Unlinked,
       {{usergroup, Remove, 602, "link", Group, Application, "{app} no longer counts for group {group}."}}},
      {Kind::GroupCharged, {group_gains}},
      {Kind::GroupDischarged, {group_loses}},
      {Kind::QueueCountReached,
       {{app, None, 213, "held-by-queue", Application, Nothing, "{app} may not start. {reason}", Warning}}},
      {Kind::QueueCountFreed,
       {{app, None, 214, "let-go-by-queue", Application, Nothing, "{app} is no longer held back by {limit}."}}},
      {Kind::UserCountReached,
       {{app, None, 215, "held-by-limit", Application, Nothing, "{app} may not start. {reason}", Warning}}},
      {Kind::UserCountFreed,
       {{app, None, 216, "let-go-by-limit", Application, Nothing, "{app} is no longer held back by {limit}."}}},
      {Kind::GangDegraded,
       {{app, None, 0, "degraded", Application, Nothing, "The gang of {app} is degraded: it has {note} members.",
         Warning}}},
      {Kind::GangRepaired, {{app, None, 0, "repaired", Application, Nothing, "The gang of {app} is whole again."}}},
      {Kind::HeldBy, {{app, None, 0, "hold", Application, Nothing, "{app} is held by {note}."}}},
      {Kind::ReleasedBy, {{app, None, 0, "release", Application, Nothing, "{app} is released by {note}."}}},
      {Kind::CancelledBy, {{app, None, 0, "cancel", Application, Nothing, "{app} is cancelled by {note}.", Warning}}},
      {Kind::PromotedBy, {{app, None, 0, "promote", Application, Nothing, "{app} is promoted by {note}."}}},
      {Kind::DemotedBy,
       {{app, None, 0, "demote", Application, Nothing, "The promotion of {app} is undone by {note}."}}},
      {Kind::Asked, {{app, Add, 201, "ask", Application, Name, "{name} asks for {amounts}."}}},
      {Kind::AskDropped, {ask_goes}},
      {Kind::AskTimedOut,
       {{app, Remove, 102, "ask-timed-out", Application, Name, "The ask {name} has timed out.", Warning}}},
      {Kind::HeldBack, {{request, None, 0, "held-back", Name, Application, "{name} waits. {reason}", Warning}}},
      {Kind::FitsAgain, {{request, None, 0, "fits-again", Name, Application, "{name} fits {limit} again."}}},
      {Kind::Reserved, {{node, Add, 306, "reservation", Place, Name, "Node {place} is reserved for {name} of {app}."}}},
      {Kind::Unreserved,
       {{node, Remove, 306, "reservation", Place, Name, "Node {place} is no longer reserved for {name} of {app}."}}},
      {Kind::Allocated,
       {{app, Add, 200, "allocation", Application, Name, "{name} is allocated on node {place}."},
        {node, Add, 303, "allocation", Place, Name, "Node {place} takes {name} of {app}."},
        user_gains,
        group_gains}},
      {Kind::Grew, {user_gains, group_gains}},
      {Kind::Shrank, {user_loses, group_loses}},
      {Kind::Noticed,
       {{request, None, 0, "notice", Name, Application, "{name} is to be preempted in {place}, as {note}.", Warning}}},
      {Kind::CalledOff, {{request, None, 0, "called-off", Name, Application, "The eviction of {name} is called off."}}},
      {Kind::QuotaVictim, {other_victim}},
      {Kind::OtherVictim, {other_victim}},
      {Kind::RepairVictim,
       {{request, None, 0, "victim", Name, Application, "{name} is to be preempted: its gang could not be repaired.",
         Warning}}},
      {Kind::Victim,
       {{request, None, 0, "victim", Name, Application, "{name} is to be preempted for {note} of {place}.", Warning}}},
      {Kind::Outgrown,
       {{request, None, 0, "too-small", Name, Application, "The placeholder {name} is too small for {note}.",
         Warning}}},
      {Kind::Stopped,
       {{app, Remove, 500, "released", Application, Name, "{name} is released."},
        ask_goes,
        node_loses,
        user_loses,
        group_loses}},
      {Kind::Preempted,
       {{app, Remove, 501, "preempted", Application, Name, "{name} is preempted.", Warning},
        ask_goes,
        node_loses,
        user_loses,
        group_loses}},
      {Kind::TimedOut,
       {{app, Remove, 502, "timed-out", Application, Name, "{name} has timed out.", Warning},
        ask_goes,
        node_loses,
        user_loses,
        group_loses}},
      {Kind::Replaced,
       {{app, Remove, 503, "replaced", Application, Name, "The placeholder {name} is replaced."},
        ask_goes,
        node_loses,
        user_loses,
        group_loses}},
      {Kind::Lost,
       {{app, Remove, 504, "node-removed", Application, Name, "{name} is lost with node {place}.", Warning},
        ask_goes,
        user_loses,
        group_loses}},
      {Kind::FailedToStart,
       {{app, Remove, 500, "failed-to-start", Application, Name,
         "{name} did not start on node {place}, and waits again.", Warning},
        node_loses,
        user_loses,
        group_loses}},
      {Kind::NodeAdded, {{node, Add, 0, "added", Place, Nothing, "Node {place} is added, with {amounts}."}}},
      {Kind::NodeOpened,
       {{node, Set, 302, "schedulable", Place, Nothing, "Node {place} takes new work.", Plain, "schedulable: true"}}},
      {Kind::NodeClosed,
       {{node, Set, 302, "unschedulable", Place, Nothing, "Node {place} takes no new work.", Plain,
         "schedulable: false"}}},
      {Kind::NodeResized, {{node, Set, 304, "capacity", Place, Nothing, "Node {place} now has {amounts}."}}},
      {Kind::NodeRemoved, {{node, Remove, 300, "removed", Place, Nothing, "Node {place} is removed."}}},
      {Kind::ForeignCame,
       {{node, Add, 303, "allocation", Place, Name, "Node {place} takes the foreign allocation {name}."}}},
      {Kind::ForeignWent,
       {{node, Remove, 303, "allocation", Place, Name, "The foreign allocation {name} leaves node {place}."}}},
      {Kind::QueueAdded, {{queue, Add, 0, "configured", Place, Nothing, "Queue {place} is created."}}},
      {Kind::QueueRemoved, {{queue, Remove, 0, "configured", Place, Nothing, "Queue {place} is deleted."}}},
      {Kind::DynamicQueueAdded,
       {{queue, Add, 401, "dynamic", Place, Nothing, "Queue {place} is created by a placement rule."}}},
      {Kind::DynamicQueueRemoved,
       {{queue, Remove, 401, "dynamic", Place, Nothing, "Queue {place} is unused, and is deleted."}}},
      {Kind::MaxChanged,
       {{queue, Set, 403, "maximum", Place, Nothing, "The maximum of queue {place} is now {amounts}."}}},
      {Kind::GuaranteeChanged,
       {{queue, Set, 404, "guarantee", Place, Nothing, "The guarantee of queue {place} is now {amounts}."}}},
      {Kind::TypeChanged, {{queue, Set, 402, "type", Place, Nothing, "Queue {place} is now a {note}."}}},
      {Kind::QuotaEnforced,
       {{queue, Set, 407, "quota-preemption", Place, Nothing,
         "Queue {place} is above its maximum; preemption frees {note}.", Warning}}},
      {Kind::UserLimitSet,
       {{usergroup, Set, 600, "user-limit", Name, Place, "A limit is set for user {name} in queue {place}."}}},
      {Kind::UserLimitCleared,
       {{usergroup, Remove, 600, "user-limit", Name, Place, "User {name} has no limit in queue {place} any more."}}},
      {Kind::GroupLimitSet,
       {{usergroup, Set, 601, "group-limit", Name, Place, "A limit is set for group {name} in queue {place}."}}},
      {Kind::GroupLimitCleared,
       {{usergroup, Remove, 601, "group-limit", Name, Place, "Group {name} has no limit in queue {place} any more."}}},
  };
  std::array<std::vector<EventForm>, EventRecord::kinds> table;
  for (const auto& [kind, forms] : rows) table.at(static_cast<std::size_t>(kind)) = forms;
  return table;
}

}  // namespace
}  // namespace event_table

std::span<const EventForm> forms_of(EventRecord::Kind kind) {
  static const auto table = event_table::by_kind();
  return table[static_cast<std::size_t>(kind)];
}

}  // namespace troupe
