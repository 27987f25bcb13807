#include "actors/planner/steps/ordinary_step.hpp"

#include <algorithm>

#include "actors/planner/gangs/gang_preemption.hpp"
#include "actors/planner/gangs/whole_gang.hpp"
#include "actors/planner/preemption/required_node.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

bool has_promoted(const QueueDraft& leaf) {
  const ApplicationChunks& line = leaf.offer().applications[Step::Ordinary];
  return !line.empty() && line.front()->items.front().rank.promoted != Time();
}

}  // namespace

// Once the first gang is placed, the next gang must be protected, which takes a new plan. Until then only other gangs
// may be placed.
StepHandler::Verdict OrdinaryStep::consider_gang(ApplicationDraft& application) {
  const std::shared_ptr<WaitingGang> waiting = gangs_.of(application, draft_);
  if (!place_whole_gang(application, *waiting, protection_, draft_)) {
    if (first_gang_placed_) {
      draft_.stop();
    } else {
      preempt_for(*waiting, application, protection_, preemption_, draft_);
      if (Triggers triggers; await_gang(application, *waiting, triggers)) set_triggers(std::move(triggers));
    }
    return Verdict::Passed;
  }
  if (protection_ != nullptr && protection_->gang() == application.entry().id) {
    protection_ = nullptr;
    first_gang_placed_ = true;
  }
  return Verdict::Placed;
}

bool OrdinaryStep::rules_out_gangs(QueueDraft& leaf, const ApplicationChunk& chunk) {
  if (first_gang_placed_) return false;
  // No other gang stands for the first, which alone may use the room that is held.
  const auto is_first = [&](const RankedApplication& each) { return each.rank.id == protection_->gang(); };
  if (protection_ != nullptr && protection_->gang_fits_now() && std::ranges::any_of(chunk->items, is_first))
    return false;
  Triggers triggers;
  bool has_all_triggers = true;
  const auto may_go_on = [&](const ApplicationDraft& application, const WaitingGang& waiting) {
    if (may_place_whole_gang(application, waiting, protection_, draft_) ||
        may_preempt_for(waiting, application, preemption_, draft_))
      return true;
    has_all_triggers = has_all_triggers && await_gang(application, waiting, triggers);
    return false;
  };
  if (!gangs_.all_fail(Step::Ordinary, chunk, leaf, draft_, may_go_on, triggers)) return false;
  if (has_all_triggers) set_triggers(std::move(triggers));
  return true;
}

// Returns false if the triggers are not known.
bool OrdinaryStep::await_gang(const ApplicationDraft& application, const WaitingGang& waiting, Triggers& triggers) {
  return await_place(application, waiting, draft_, triggers) &&
         await_preemption(waiting, application, preemption_, triggers);
}

bool OrdinaryStep::wants_asks_of(const ApplicationDraft& application) {
  return !WaitingGangs::includes(application.offer(), application.leaf().policy()) ||
         gangs_.of(application, draft_)->has_single_asks();
}

StepHandler::Verdict OrdinaryStep::consider(ApplicationDraft& application, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  if (application.is_in_whole_gang(ask)) return Verdict::Passed;
  if (waiting.reservation.awaits_victims || !application.within_limits(ask.size())) {
    Triggers triggers;
    if (!waiting.reservation.awaits_victims) await_quota(application, ask.size(), {}, triggers);
    set_triggers(std::move(triggers));
    return Verdict::Passed;
  }
  if (first_gang_placed_) {
    draft_.stop();
    return Verdict::Passed;
  }
  using enum Protection::Access;
  const auto access = protection_ == nullptr ? Full : protection_->access_for(application, ask, ask.size());
  const FlavorQuota flavors = access == Spare ? protection_->spare_flavor_quota(application) : FlavorQuota(application);
  const NodeFilter filter = flavors.filter_for(ask, draft_);
  const Verdict verdict = decide(application, waiting, filter, access);
  if (verdict == Verdict::Placed) return verdict;
  filter.await();
  if (!draft_.stopped()) set_triggers(triggers_of(application, waiting, filter, flavors, access));
  return verdict;
}

std::optional<Triggers> OrdinaryStep::triggers_of(const ApplicationDraft& application, const WaitingAsk& waiting,
                                                  const NodeFilter& filter, const FlavorQuota& flavors,
                                                  Protection::Access access) {
  using enum Protection::Access;
  const Ask& ask = *waiting.ask;
  const QueueDraft& leaf = application.leaf();
  if (!ask.required_node.empty()) return await_required_node(draft_, application, waiting, filter);
  if (!can_await_room(ask, filter, draft_) || preempts_only_with_its_gang(ask, application)) return std::nullopt;
  Triggers triggers;
  const bool may_search = ask.may_preempt && preemption_.await_claim(leaf, ask.size(), triggers);
  if (may_search && !leaf.flavors().empty()) await_any_quota(application, triggers);

  bool depends_on_access = may_search;
  if (!leaf.has_headroom(ask.size())) {
    await_headroom(leaf, ask.size(), {}, triggers);
  } else if (!waiting.reservation.node) {
    const NodeFilter lasting = filter.with_devices_free();
    const bool has_a_node = draft_.nodes().any_large_enough(ask.shape, lasting);
    lasting.await();
    depends_on_access |= has_a_node || !flavors.limits_nothing();
    await_room(application, waiting.ask, filter, flavors, has_a_node ? RoomTrigger::When::Now : RoomTrigger::When::Ever,
               triggers);
  }
  if (access == Full || !depends_on_access) return triggers;
  if (access == None || protection_->may_come_to_go_first(ask)) return std::nullopt;
  triggers.emplace_back(Subject(Happening::ProtectionChanged));
  return triggers;
}

StepHandler::Verdict OrdinaryStep::decide(ApplicationDraft& application, const WaitingAsk& waiting,
                                          const NodeFilter& filter, Protection::Access access) {
  const Ask& ask = *waiting.ask;
  if (!ask.required_node.empty()) {
    if (!application.leaf().has_quota(ask.size())) return Verdict::Passed;
    return place_on_required_node(draft_, application, waiting, filter) ? Verdict::Placed : Verdict::Unplaced;
  }
  using enum Protection::Access;
  const Rival* first_gang = protection_ == nullptr ? nullptr : protection_->rival_for(access);
  if (!application.leaf().has_headroom(ask.size())) {
    preempt(application, waiting, filter, first_gang);
    return Verdict::Passed;
  }
  const bool reserved = waiting.reservation.node != nullptr;  // if so, the Reserved step has just found it no node
  if (!reserved && access != None) {
    if (const auto node =
            access == Spare ? protection_->choose_spare_node(ask, filter) : choose_node(draft_, ask, filter)) {
      if (protection_ != nullptr) protection_->charge(application, ask.size(), *node, access);
      draft_.grant(application, waiting, *node);
      return Verdict::Placed;
    }
  }
  // Preemption is tried before a plain reservation, as it would only move that reservation in the next decision.
  if (preempt(application, waiting, filter, first_gang) || draft_.stopped()) return Verdict::Passed;
  if (reserved || !reservations_ || access != Full) return Verdict::Unplaced;
  const std::optional<NodeFilter> relaxed = filter.devices() ? std::optional(filter.with_devices_free()) : std::nullopt;
  const NodeFilter& lasting = relaxed ? *relaxed : filter;
  // A promoted ask does not wait to reserve, or one behind it would get there first.
  if (draft_.nodes().any_large_enough(ask.shape, lasting) &&
      (application.rank().promoted != Time() || old_enough_to_reserve(ask.created)))
    draft_.reserve(application, waiting, picker_.pick(ask.shape, lasting));
  if (relaxed) relaxed->await();
  return Verdict::Unplaced;
}

bool OrdinaryStep::preempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
                           const Rival* first_gang) {
  if (!preempts_only_with_its_gang(*waiting.ask, application))
    return preemption_.attempt(application, waiting, filter, first_gang);
  return gangs_tried_.insert(application.id()).second &&
         preempt_for_placeholders(application, first_gang, preemption_, draft_);
}

bool OrdinaryStep::rules_out(QueueDraft& leaf, const DemandSummary& asks) {
  const Resources& smallest = *asks.smallest;
  if (asks.any_requires_node && leaf.has_quota(smallest)) return false;
  const NodeIndex& nodes = draft_.nodes();
  const bool has_headroom = leaf.has_headroom(smallest);
  if (has_headroom && (nodes.may_have_room(smallest) || leaf.policy().backoff_asks > 0)) return false;
  const bool has_a_node = has_headroom && nodes.may_be_large_enough(smallest);
  if (has_a_node && reservations_ && (has_promoted(leaf) || old_enough_to_reserve(asks.oldest))) return false;
  if (preemption_.may_gain(leaf, asks)) return false;

  Triggers triggers;
  if (asks.any_may_preempt) preemption_.await_claim(leaf, smallest, triggers);
  if (has_headroom) {
    triggers.emplace_back(RoomTrigger{asks.smallest, has_a_node ? RoomTrigger::When::Now : RoomTrigger::When::Ever});
  } else {
    await_headroom(leaf, smallest, {}, triggers);
  }
  set_triggers(std::move(triggers));
  return true;
}

bool OrdinaryStep::old_enough_to_reserve(Time created) { return draft_.has_come(later(created, reservation_delay)); }

bool OrdinaryStep::passes_over(const ApplicationOffer& application) {
  return !draft_.has_come(application.backoff_until);
}

void OrdinaryStep::give_up_on(ApplicationDraft& application) {
  draft_.tell(application.id(),
              to_application::BackOff{later(draft_.now(), application.leaf().policy().backoff_delay)});
}

}  // namespace troupe
