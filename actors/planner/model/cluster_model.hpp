#pragma once

#include <memory>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/allocation_lists.hpp"
#include "actors/planner/model/application_index.hpp"
#include "actors/planner/model/comebacks.hpp"
#include "actors/planner/model/constraints/constraint_index.hpp"
#include "actors/planner/model/disruption_budgets.hpp"
#include "actors/planner/model/flavor_index.hpp"
#include "actors/planner/model/node_groups.hpp"
#include "actors/planner/model/node_index.hpp"
#include "actors/planner/model/queue_index.hpp"
#include "actors/planner/model/repeated_plans.hpp"
#include "actors/planner/model/visits.hpp"
#include "messages/batch_sizes.hpp"
#include "messages/work.hpp"

namespace troupe {

// The first gang: the waiting whole gang for which the last plan set room aside.
struct FirstGang {
  ApplicationId id{};  // zero if there is none
  Time since;
  Time start = never;  // estimated from the applications' maximum running times
};

// All that the planner knows of one partition: what its nodes, queues and applications last reported.
//
// Its parts refer to each other by ID and share only immutable values, so a copy is independent of its original. The
// partition brings it up to date between plans. During a plan, only the Draft changes it.
struct ClusterModel {
  std::shared_ptr<const PartitionConfig> config;
  BatchSizes batch_sizes;
  Time started;  // of the partition
  NodeIndex nodes;
  ConstraintIndex constraints;
  FlavorIndex flavors;
  NodeGroupCache node_groups;
  AllocationLists allocations;
  QueueIndex queues;
  ApplicationIndex applications;
  FirstGang first_gang;
  DisruptionBudgets disruption_budgets;
  Comebacks comebacks;
  RepeatedPlans repeated_plans;
  std::uint64_t ask_visits = 0;

  Visits visits() const {
    return {nodes.visits(), queues.visits(), applications.visits(), ask_visits + allocations.visits()};
  }
  const QueueEntry& queue_of(const ApplicationEntry& application) const { return queues.at(application.queue); }

  // The node has no room until it reports.
  NodeRef add_node(std::string name, Tags attributes);
  // Returns whether the node's flavors have changed.
  bool match_flavors(const NodeIdentity& node, const NodeTraitsPtr& traits);
  // Applies a live node's report. Returns whether the node may now take an ask that it could not before.
  bool update_node(NodeReport& report);
  // Frees the slot of a removed node, once its last report has arrived.
  void forget_node(const NodeRef& node);
};

}  // namespace troupe
