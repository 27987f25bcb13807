#pragma once

#include "actors/planner/draft/plan.hpp"
#include "actors/planner/gangs/gang_memory.hpp"
#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/model/cluster_model.hpp"
#include "actors/planner/preemption/preemption_memory.hpp"
#include "actors/planner/steps/planner_options.hpp"
#include "actors/planner/walk/skip_cache.hpp"

// The planner: a library that knows no actor. It turns a ClusterModel and the time into decisions.
namespace troupe {

// What one plan leaves for the next, so that it does not repeat work that failed. It must hear of every change to the
// model that could alter an earlier answer. A copy of a model is to be planned with a new memory.
struct PlannerMemory {
  void note_node(NodeSlot slot, const NodeRoom& room, bool grew);
  // Asks may now succeed on the node.
  void note_grown(NodeSlot slot);
  void note_node_removed();
  void note_application(const ApplicationOffer& before, const ApplicationOffer& after);
  void note_queue(const QueueOffer& before, const QueueOffer& after);
  void note_reload();

  SkipCache skip_cache;
  Protection::Terms terms;  // the protection under which `skip_cache` is valid
  Resources largest_node;   // and the largest capacity
  PreemptionMemory preemption;
  GangMemory gangs;
  bool retry_due = false;               // any ask that was skipped may now succeed
  bool has_freed = false;               // room or quota, which may fire triggers
  std::vector<NodeSlot> changed_nodes;  // where asks may now succeed; unless there are so many that `retry_due` is set
  bool changed = false;                 // something has changed since the last search for asks that need more nodes
  Time scale_up_due = never;
  Time next_notice_review;
  Time next_preemption_for_repairs;
};

// Takes the decisions of one step, and charges them to the model's nodes. Once the plan is committed and the model has
// the new offers, call it again, until it decides nothing.
Plan plan(ClusterModel& model, PlannerMemory& memory, Time now, const PlannerOptions& options = {});

}  // namespace troupe
