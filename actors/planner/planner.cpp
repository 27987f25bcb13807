#include "actors/planner/planner.hpp"

#include "actors/planner/gangs/first_gang.hpp"
#include "actors/planner/gangs/gang_preemption.hpp"
#include "actors/planner/preemption/notice_review.hpp"
#include "actors/planner/preemption/quota_preemption.hpp"
#include "actors/planner/steps/ordinary_step.hpp"
#include "actors/planner/steps/relocation_step.hpp"
#include "actors/planner/steps/repair_step.hpp"
#include "actors/planner/steps/reserved_step.hpp"
#include "actors/planner/steps/scale_up.hpp"

namespace troupe {
namespace {

constexpr Duration scale_up_interval = std::chrono::seconds(1);
constexpr std::size_t max_changed_nodes = 32;

std::optional<Protection> protect_first_gang(Draft& draft, PlannerMemory& memory, Time& deadline) {
  if (draft.decided() || draft.stopped()) return std::nullopt;
  std::optional<Protection> protection = FirstGangStep(draft, memory.gangs).find(deadline);
  if (draft.stopped()) return std::nullopt;
  if (Protection::Terms terms = protection ? protection->terms() : Protection::Terms(); terms != memory.terms) {
    memory.terms = std::move(terms);
    memory.skip_cache.wake(Happening::ProtectionChanged, draft);
    memory.preemption.failures.note_change();
  }
  return protection;
}

// An ask that waited for its gang may now be placed by itself, though the chunk that lists it is the same.
bool held_back_asks_go_on(const GangProgress& before, const GangProgress& after) {
  if (!before.life) return false;
  if (!after.life) return true;
  return before.life->phase != after.life->phase || before.life->admits_others != after.life->admits_others ||
         (before.life->started() && !before.life->members.empty());
}

// Makes the walks look again at the asks that the changes since the last plan could help.
void wake_asks(Draft& draft, PlannerMemory& memory) {
  // No trigger stands for a larger node, as that is rare.
  if (const Resources& largest = draft.nodes().largest_capacity(); memory.largest_node != largest) {
    memory.largest_node = largest;
    memory.retry_due = true;
  }
  const bool has_eased = draft.take_constraint_retry();
  if (std::exchange(memory.retry_due, false)) memory.skip_cache.clear();
  if (has_eased) memory.skip_cache.wake(Happening::ConstraintsEased, draft);
  if (std::exchange(memory.has_freed, false) || has_eased) memory.skip_cache.wake(memory.changed_nodes, draft);
  memory.changed_nodes.clear();
}

// The steps in order. The first that decides anything ends the plan.
Plan decide(ClusterModel& model, PlannerMemory& memory, Time now, const PlannerOptions& options) {
  Draft draft(model, now);
  if (options.follower) draft.set_follower(options.follower);
  FailedPreemptions& failures = memory.preemption.failures;
  if (failures.deadline() <= now) {
    failures.clear();
    memory.retry_due = true;
  }
  wake_asks(draft, memory);
  Time deadline = review_notices(draft, memory.next_notice_review);
  if (!draft.decided()) deadline = std::min(deadline, enforce_quotas(draft));
  const auto walk = [&](Step step, StepHandler&& handler) {
    if (draft.decided() || draft.stopped()) return;
    deadline = std::min(deadline, Walk(draft, step, handler, memory.skip_cache).run());
  };
  if (!draft.decided() && !draft.stopped()) deadline = std::min(deadline, see_to_urgent_gangs(draft, memory.gangs));
  walk(Step::Reserved, ReservedStep(draft, failures, memory.skip_cache.smallest_reserved()));
  walk(Step::Relocation, RelocationStep(draft));
  QueuePreemption preemption(draft, memory.preemption, options.stopwatch);
  if (!draft.decided())
    deadline = std::min(deadline, preempt_for_repairs(preemption, draft, memory.next_preemption_for_repairs));
  std::optional<Protection> protection = protect_first_gang(draft, memory, deadline);
  walk(Step::Ordinary,
       OrdinaryStep(draft, preemption, memory.gangs.waiting, options, protection ? &*protection : nullptr));
  for (const NodeSlot node : draft.opened_nodes()) memory.note_grown(node);
  return draft.finish(std::min(deadline, failures.deadline()));
}

}  // namespace

Plan plan(ClusterModel& model, PlannerMemory& memory, Time now, const PlannerOptions& options) {
  if (model.nodes.capacity().empty()) model.first_gang = {};
  // With no nodes there is nothing to decide, but an autoscaler must still hear that some are wanted.
  Plan plan = model.nodes.capacity().empty() ? Plan() : decide(model, memory, now, options);
  if (plan.decided() || plan.wants_allocation_lists) return plan;
  if (std::exchange(memory.changed, false) && model.queues.root().offer->has_asks[Step::Ordinary]) {
    memory.scale_up_due = std::min(memory.scale_up_due, now + scale_up_interval);
  }
  if (memory.scale_up_due <= now) {
    plan.decisions = report_scale_up(model, now).decisions;
    if (!plan.full(model.batch_sizes)) memory.scale_up_due = never;
  }
  plan.deadline = std::min(plan.deadline, memory.scale_up_due);
  return plan;
}

void PlannerMemory::note_node(NodeSlot slot, const NodeRoom& room, bool grew) {
  preemption.failures.note_change();
  changed = true;
  // On a reserved node, any change may give the reserving ask new victims, or take the room that it waited for.
  if (grew || !room.reservations.empty()) note_grown(slot);
}

void PlannerMemory::note_grown(NodeSlot slot) {
  has_freed = true;
  retry_due |= changed_nodes.size() == max_changed_nodes;
  if (!retry_due) changed_nodes.push_back(slot);
}

void PlannerMemory::note_node_removed() {
  preemption.failures.note_change();
  has_freed = changed = true;  // a type that no node has any more is no longer limited by the root
}

void PlannerMemory::note_application(const ApplicationOffer& before, const ApplicationOffer& after) {
  gangs.forget(after.id);
  const bool frees_quota = !before.resources.allocated.fits_in(after.resources.allocated);
  const bool frees_slot =
      (before.holds_queue_slot && !after.holds_queue_slot) || (before.holds_user_slot && !after.holds_user_slot);
  const bool moves_in_line = before.hold != after.hold || before.promoted() != after.promoted();
  if (frees_quota || moves_in_line) preemption.failures.note_change();
  if (frees_quota) gangs.stuck_repairs.note_freed_quota();
  if (frees_slot) gangs.note_freed_slot();
  retry_due |= moves_in_line;
  has_freed |= held_back_asks_go_on(before.gang, after.gang);
  has_freed |= frees_quota || frees_slot || !before.resources.awaiting.fits_in(after.resources.awaiting) ||
               before.resources.leaving != after.resources.leaving;
  changed = true;
}

void PlannerMemory::note_queue(const QueueOffer& before, const QueueOffer& after) {
  if (before.quota != after.quota) note_reload();
}

void PlannerMemory::note_reload() {
  preemption.failures.clear();
  gangs.clear();
  retry_due = changed = true;
}

}  // namespace troupe
