#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/offers.hpp"
#include "messages/requests.hpp"

// Queries about a partition's state, and the views (copies of that state) that answer them.
namespace troupe {

struct PoolView;

struct NodeView {
  NodeRef node;
  NodeRoom room;
  Resources allocated;
  Resources occupied;  // by foreign allocations
  std::vector<Allocation> allocations;
};

using NodeViewPtr = std::shared_ptr<const NodeView>;

struct PlaceholderCounts {
  Shape size;
  std::uint64_t sent = 0;
  std::uint64_t members = 0;  // the most that existed at once
  std::uint64_t replaced = 0;
  std::uint64_t unreplaced = 0;  // gone for any other cause, such as the next four
  std::uint64_t lost = 0;        // with their node
  std::uint64_t preempted = 0;
  std::uint64_t deleted = 0;
  std::uint64_t unused = 0;  // when the application completed

  std::uint64_t timed_out() const { return unreplaced - lost - preempted - deleted - unused; }
};

struct AllocationView {
  Allocation allocation;
  NodeRef node;
};

// Resource-seconds of an application's released allocations, by how they were used and by their nodes' instance type.
enum class HeldAs : std::uint8_t { Used, Preempted, Placeholder };
using ResourceHistory = std::map<std::pair<HeldAs, std::string>, Resources>;

struct ApplicationView {
  ApplicationSpecPtr spec;
  std::string queue;  // empty if it could not be placed
  ApplicationState state = ApplicationState::New;
  std::vector<std::pair<Time, ApplicationState>> state_log;
  std::string refusal;
  Time since;
  Time backoff_until;
  Resources real;
  Resources pending;
  Resources peak;
  std::int32_t priority = no_priority;
  std::vector<WaitingAsk> asks;
  std::vector<ReasonPtr> reasons;  // one for each of `asks`, if the query wanted them
  Time explained;
  std::vector<AllocationView> allocations;
  // Real asks that are replacing a placeholder; with a node only if they move to another.
  std::vector<AllocationView> in_flight;
  Resources in_flight_charge;                             // what those that move are charged beyond their placeholders
  std::map<std::string, PlaceholderCounts> placeholders;  // by task group
  std::optional<GangStrength> gang;                       // if it is a gang with GangRules, and has started
  std::vector<Vacancy> vacancies;                         // those with a node are among `allocations` too
  ResourceHistory resource_history;
  ActsPtr acts;  // null if nobody has acted on it
};

using ApplicationViewPtr = std::shared_ptr<const ApplicationView>;

// An application that counts towards its user's usage.
struct UsageView {
  ApplicationSpecPtr spec;
  QueueSettingsPtr queue;
  std::string group;  // the one it is charged to, if any
  ApplicationOfferPtr offer;
};

// What the partition knows of a live application without asking its actor.
struct ApplicationSummary {
  ApplicationSpecPtr spec;
  QueueSettingsPtr queue;
  ApplicationOfferPtr offer;
  Time first_gang_since = never;
};

struct NodeSummary {
  NodeRef node;
  NodeRoom room;
};

// Selects the parts of a PartitionView to fill in.
struct Query {
  // Everything, or those with these names.
  struct Selection {
    bool wanted = false;
    std::optional<std::vector<std::string>> names;
  };

  std::string partition;
  Selection nodes;
  Selection device_pools;            // by the names of the nodes that reach them
  Selection applications;            // live ones
  bool ask_reasons = false;          // of the applications
  std::vector<std::string> explain;  // live applications, by name
  bool briefly = false;              // leaves out holders, advice and position, which are costly to find
  bool in_depth = false;             // adds the start and the bearing of preemption, which look at every allocation
  bool waiting = false;              // all waiting work, by reason
  bool application_summaries = false;
  std::optional<Reason::Code> waiting_for;  // only the summaries of applications that wait for this
  bool node_summaries = false;
  bool totals = false;
  bool queues = false;
  bool queue_states = false;  // how many live applications each queue has in each state
  bool history = false;       // completed, failed and rejected applications
  bool usage = false;
  bool past_use = false;
  // Asks all selected actors at once, so that the views show one moment, and adds the partition's own totals to
  // compare.
  bool audit = false;
};

// The usage that the partition has counted for one user or group below one queue.
struct LimitUsageView {
  QueueId queue{};
  bool of_group = false;
  std::string name;
  Resources usage;
  std::uint64_t applications = 0;
};

struct PartitionView {
  std::shared_ptr<const PartitionConfig> config;  // null if there is no such partition
  Time started;
  Resources capacity;
  Resources shared_capacity;  // the part of it that is devices in pools of no one node

  // With `totals`.
  Resources allocated;
  std::size_t node_count = 0;
  std::size_t allocation_count = 0;
  std::map<ApplicationState, std::size_t> state_counts;

  std::vector<QueueOfferPtr> queues;  // a parent before its children
  std::vector<NodeViewPtr> nodes;
  std::vector<std::shared_ptr<const PoolView>> device_pools;  // each once
  std::vector<ApplicationViewPtr> applications;
  std::vector<ApplicationViewPtr> history;
  std::vector<ApplicationSummary> application_summaries;  // in no order
  std::vector<NodeSummary> node_summaries;
  std::vector<UsageView> usage;
  PastUseTable past_use;
  std::vector<Explanation> explanations;  // an unknown name gets none
  std::map<Reason::Code, WaitingTotal> waiting;
  std::map<std::pair<QueueId, ApplicationState>, std::size_t> queue_states;

  // With `audit`.
  std::vector<NodeRoom> indexed_rooms;  // by slot
  std::vector<LimitUsageView> limit_usages;
};

}  // namespace troupe
