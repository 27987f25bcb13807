#include "actors/planner/steps/reserved_step.hpp"

#include "actors/planner/gangs/reserved_gang.hpp"
#include "actors/planner/gangs/shared_quota.hpp"
#include "actors/planner/preemption/firm_reservation.hpp"
#include "actors/planner/preemption/required_node.hpp"
#include "actors/planner/walk/choose_node.hpp"
#include "actors/planner/walk/reservation_picker.hpp"

namespace troupe {
namespace {

constexpr Duration reservation_recheck = std::chrono::seconds(10);

// What could end the ask's reservation, or let it use that node.
Triggers triggers_of_reservation(const ApplicationDraft& application, const WaitingAsk& waiting) {
  Triggers triggers{Subject(waiting.reservation.node->slot)};
  if (waiting.reservation.awaits_victims) await_any_quota(application, triggers);
  return triggers;
}

}  // namespace

StepHandler::Verdict ReservedStep::consider(ApplicationDraft& application, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  if (application.is_in_whole_gang(ask)) return consider_member(application, waiting);
  const NodeSlot reserved = waiting.reservation.node->slot;
  const NodeIndex& nodes = draft_.nodes();
  const bool fits = application.fits_quotas(ask.size(), held_for(waiting));
  const Time expiry = later(waiting.reservation.since, reservation_timeout);
  // The quota on its flavor that an ask's victims use is no reason to give up their node.
  const FlavorQuota flavors(application, held_for(waiting));
  NodeFilter filter = draft_.filter_for(ask);
  if (!waiting.reservation.awaits_victims) flavors.restrict(filter, ask, draft_);
  if (has_only_lost_room(waiting, filter)) {
    // The room that its victims have freed stays its own, or their replacements would take it and be evicted in turn.
    draft_.reserve(application, waiting, reserved);
    draft_.stop();
    return Verdict::Passed;
  }
  if (is_of_no_use(application, waiting, filter) ||
      (!fits && !waiting.reservation.awaits_victims && expiry <= draft_.now())) {
    end(waiting);
    return Verdict::Passed;
  }
  // Quota can run out at any time without a retry of this ask, so an expired reservation is polled.
  draft_.retry_at(expiry > draft_.now() ? expiry : draft_.now() + std::chrono::minutes(1));
  if (!fits) note_no_quota(application, waiting, filter);
  if (!fits || !application.may_run()) return Verdict::Passed;

  std::optional<NodeSlot> node;
  if (waiting.reservation.awaits_victims) flavors.restrict(filter, ask, draft_);
  if (filter.passes(reserved) && nodes[reserved].room.has_room_for(ask) &&
      !must_leave_free_room(ask, reserved, draft_)) {
    node = reserved;
  } else if (ask.required_node.empty()) {
    node = choose_node(draft_, ask, filter);
  }
  if (!node) {
    note_no_node(application, waiting, filter, flavors);
    return Verdict::Passed;
  }
  draft_.grant(application, waiting, *node);
  if (smallest_without_room_ && nodes.is_open(reserved) && smallest_without_room_->fits_in(nodes[reserved].room.free)) {
    draft_.stop();
  }
  return Verdict::Placed;
}

void ReservedStep::note_no_quota(const ApplicationDraft& application, const WaitingAsk& waiting,
                                 const NodeFilter& filter) {
  if (filter.depends_on_allocations() || !filter.domain().empty()) return;
  Triggers triggers = triggers_of_reservation(application, waiting);
  await_quota(application, waiting.ask->size(), held_for(waiting), triggers);
  if (!application.leaf().flavors().empty()) await_any_quota(application, triggers);
  set_triggers(std::move(triggers));
}

void ReservedStep::note_no_node(const ApplicationDraft& application, const WaitingAsk& waiting,
                                const NodeFilter& filter, const FlavorQuota& flavors) {
  const Ask& ask = *waiting.ask;
  filter.await();
  // Another ask's placement can rule out the reserved node without a retry of this ask, so it is polled.
  if (ask.traits || !flavors.limits_nothing()) draft_.retry_at(draft_.now() + reservation_recheck);
  if (!ask.required_node.empty()) {
    std::optional<Triggers> triggers = await_required_node(draft_, application, waiting, filter);
    if (triggers && waiting.reservation.awaits_victims) await_any_quota(application, *triggers);
    set_triggers(std::move(triggers));
    return;
  }
  if (can_await_room(ask, filter, draft_)) {
    Triggers triggers = triggers_of_reservation(application, waiting);
    await_room(application, waiting.ask, filter, flavors, RoomTrigger::When::Now, triggers);
    // Other pods matter for the reserved node if it has room, or if the plan could fail without them.
    const bool has_room = ask.size().fits_in(draft_.nodes()[waiting.reservation.node->slot].room.free);
    if (filter.depends_on_allocations() && (has_room || waiting.reservation.awaits_victims || filter.needs_peers()))
      triggers.emplace_back(Subject(Happening::ConstraintsEased));
    set_triggers(std::move(triggers));
  }
  note_lack_of_room(ask);
}

void ReservedStep::note_lack_of_room(const Ask& ask) {
  if (!smallest_without_room_) smallest_without_room_ = ask.size();
  smallest_without_room_->lower_to(ask.size());
}

void ReservedStep::note_waiting_member(const ApplicationDraft& application, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  const NodeFilter filter = draft_.filter_for(ask);
  // With room for this member, the gang may wait for anything.
  if (filter.depends_on_allocations() || !can_await_room(ask, filter, draft_) ||
      draft_.nodes().first_with_room(ask.shape, filter))
    return;
  Triggers triggers = triggers_of_reservation(application, waiting);
  await_room(application, waiting.ask, filter, {}, RoomTrigger::When::Now, triggers);
  set_triggers(std::move(triggers));
  note_lack_of_room(ask);
}

// A replacement is placed by its gang's repair.
StepHandler::Verdict ReservedStep::consider_member(ApplicationDraft& application, const WaitingAsk& waiting) {
  const GangOffer* life = application.offer().gang.life.get();
  const bool is_replacement = life != nullptr && life->started();
  const bool is_left_out = life != nullptr && !life->members.empty() && !life->has_member(*waiting.ask);
  if (!waiting.reservation.awaits_victims || is_left_out || is_replacement) {
    if (!waiting.reservation.awaits_victims || is_left_out ||
        is_of_no_use(application, waiting, draft_.filter_for(*waiting.ask)))
      end(waiting);
    return Verdict::Passed;
  }
  const bool is_first = gangs_seen_.insert(application.id()).second;
  const ReservedGang outcome = is_first ? place_reserved_gang(application, draft_) : ReservedGang::Waits;
  if (outcome == ReservedGang::Placed) return Verdict::Placed;
  if (outcome == ReservedGang::Waits) {
    note_waiting_member(application, waiting);
    return Verdict::Passed;
  }
  for (const auto& chunk : application.offer().asks[Step::Reserved]) {
    for (const WaitingAsk& each : chunk->items) {
      if (application.is_in_whole_gang(*each.ask)) end(each);
    }
  }
  return Verdict::Passed;
}

bool ReservedStep::is_of_no_use(const ApplicationDraft& application, const WaitingAsk& waiting,
                                const NodeFilter& filter) {
  const Ask& ask = *waiting.ask;
  const NodeSlot node = waiting.reservation.node->slot;
  if (!draft_.nodes()[node].room.could_ever_take(ask.size())) return true;
  if (waiting.reservation.awaits_victims)
    return filter.first_unmet(node, {.leaving = true}) || !will_get_its_room(waiting, application, draft_);
  // While a needed peer is still leaving, the ask would only reserve the node again.
  const NodeFilter lasting = filter.with_devices_free();
  if (lasting.first_unmet(node, {.leaving = true}) && !lasting.passes(node)) return true;
  const auto is_too_small = [&](const SharedQuota& quota) { return !ask.size().within(quota.max); };
  return !application.fits_quotas(ask.size()) &&
         std::ranges::any_of(shared_quotas_of(application.entry(), draft_.model()), is_too_small);
}

// Whether a firm reservation has too little room coming, but would still be a sound ordinary one.
bool ReservedStep::has_only_lost_room(const WaitingAsk& waiting, const NodeFilter& filter) const {
  if (!waiting.reservation.awaits_victims) return false;
  const Ask& ask = *waiting.ask;
  const NodeSlot node = waiting.reservation.node->slot;
  const NodeRoom& room = draft_.nodes()[node].room;
  if (room.reservations.size() > 1 || room.drained || !room.could_ever_take(ask.size())) return false;
  const std::optional<NodeRule> unmet = filter.first_unmet(node, {.leaving = true});
  if (unmet == NodeRule::DevicesHeld) return !filter.with_devices_free().first_unmet(node, {.leaving = true});
  return !unmet && !ask.size().fits_in(room.free + room.leaving);
}

void ReservedStep::end(const WaitingAsk& waiting) {
  const ReservedNode& reservation = waiting.reservation;
  if (reservation.awaits_victims && draft_.now() < later(reservation.since, FailedPreemptions::pause))
    failures_.rest(waiting.ask->owner, draft_.now());
  draft_.end_reservation(waiting.ask, reservation.node->slot);
}

}  // namespace troupe
