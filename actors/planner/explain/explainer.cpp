#include "actors/planner/explain/explainer.hpp"

#include <algorithm>

#include "actors/planner/explain/advisor.hpp"
#include "actors/planner/explain/limit_diagnosis.hpp"
#include "actors/planner/explain/node_diagnosis.hpp"
#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/steps/repair_step.hpp"
#include "actors/planner/steps/scale_up.hpp"
#include "messages/names.hpp"

namespace troupe {
namespace {

ReasonPtr shared(Reason reason) { return std::make_shared<const Reason>(std::move(reason)); }

bool fare_alike(const WaitingAsk& left, const WaitingAsk& right, const ApplicationDraft& application) {
  if (application.is_in_whole_gang(*left.ask) != application.is_in_whole_gang(*right.ask)) return false;
  return left.ask->shape == right.ask->shape && left.ask->traits == right.ask->traits &&
         left.ask->placeholder == right.ask->placeholder && left.ask->required_node == right.ask->required_node &&
         left.reservation.node == right.reservation.node && left.ask->task_group == right.ask->task_group;
}

template <class Find>
void visit_runs(const ApplicationDraft& application, const AskChunks& asks, const Explainer::Visit& visit,
                std::size_t& left, const Find& find_reason) {
  const WaitingAsk* last = nullptr;
  ReasonPtr reason;
  for (const auto& chunk : asks) {
    for (const WaitingAsk& waiting : chunk->items) {
      if (left == 0) return;
      --left;
      if (last == nullptr || !fare_alike(*last, waiting, application)) reason = find_reason(waiting);
      last = &waiting;
      visit(waiting, reason);
    }
  }
}

void add_to(std::vector<SharedReason>& reasons, const ReasonPtr& reason, std::size_t asks,
            const AskPtr& ask = nullptr) {
  const auto known = std::find_if(reasons.begin(), reasons.end(), [&](const SharedReason& each) {
    return each.reason == reason || have_one_cause(*each.reason, *reason);
  });
  if (known == reasons.end()) {
    reasons.push_back({reason, asks, ask});
    return;
  }
  known->asks += asks;
  const auto& gap = known->reason->gap;
  if (reason->gap && (!gap || reason->gap->missing() < gap->missing())) {
    known->reason = reason;
    known->ask = ask;
  }
}

// False for an ask that only waits until the gang has started.
bool is_placed_with_gang(const Ask& ask, const GangProgress& gang) {
  return ask.placeholder || (gang.with_members() != nullptr && gang.life->rules->minimum.counts(ask.task_group));
}

Reason::Gang progress_of(const GangProgress& gang) {
  using enum Reason::Gang::Of;
  if (!gang.life) return {gang.placed, gang.placed + gang.waiting};
  const auto present = static_cast<std::size_t>(gang.life->strength.present);
  const auto minimum = static_cast<std::size_t>(gang.life->strength.minimum);
  if (gang.with_members() != nullptr) {
    const std::size_t placed = gang.life->started() ? present : gang.placed;
    return {placed, placed + gang.life->members.size(), gang.life->started() ? Replacements : Members};
  }
  if (!gang.life->started() && present < minimum) return {present, minimum, Arrivals};
  return {gang.placed, gang.placed + gang.waiting};
}

// The other reasons end by themselves or have one obvious remedy.
bool takes_advice(const Reason& reason) {
  using enum Reason::Code;
  return reason.is_limit() || reason.code == NeverFits || reason.code == NoRoom || reason.code == Constraints;
}

}  // namespace

ReasonPtr Explainer::count_limit_of(const ApplicationEntry& entry) {
  auto reason = diagnose_counts(draft_.application(entry), model_);
  return reason ? shared(std::move(*reason)) : nullptr;
}

void Explainer::visit_asks(const ApplicationEntry& entry, Visit visit, std::size_t most) {
  const ApplicationOffer& offer = *entry.offer;
  if (offer.priorities.empty()) return;
  const ApplicationDraft application = draft_.application(entry);
  ReasonPtr stopped =
      entry.suspended ? shared({Reason::Code::QueueStopped, model_.queue_of(entry).settings->path}) : entry.hold;
  ReasonPtr of_gang;
  if (!stopped && offer.gang.waits_whole(application.leaf().policy())) of_gang = whole_gang_reason(application);
  visit_runs(application, offer.asks[Step::Ordinary], visit, most, [&](const WaitingAsk& waiting) {
    if (stopped) return stopped;
    if (waiting.ask->parked) return shared({Reason::Code::BackOff});
    if (!application.is_in_whole_gang(*waiting.ask) || waiting.reservation.awaits_victims)
      return pending_reason(application, waiting);
    if (!of_gang || !is_placed_with_gang(*waiting.ask, offer.gang)) return shared(gang_reason(offer));
    ReasonPtr own = node_reason(*waiting.ask);
    const bool says_more =
        own->code == Reason::Code::NeverFits || (own->code == Reason::Code::Constraints && !of_gang->is_limit());
    return says_more ? own : of_gang;
  });
  for (const GroupOffer& group : offer.groups) {
    visit_runs(application, group.held, visit, most, [&](const WaitingAsk& waiting) {
      return stopped ? stopped : held_reason(application, group, *waiting.ask);
    });
  }
}

// An ask that fits no node is told so first, as no change of quota would help it.
ReasonPtr Explainer::pending_reason(const ApplicationDraft& application, const WaitingAsk& waiting) {
  const FlavorQuota flavors(application);
  const Resources size = demand_.charge_of(*waiting.ask, flavors);
  ReasonPtr of_nodes = node_reason(*waiting.ask, flavors);
  if (of_nodes->code == Reason::Code::NeverFits) return of_nodes;
  if (ReasonPtr of_gang = waiting.ask->placeholder ? too_large_a_gang(application.entry()) : nullptr) return of_gang;
  if (waiting.reservation.awaits_victims)
    return shared({.code = Reason::Code::AwaitingRelease, .node = waiting.reservation.node->name});
  if (auto count = diagnose_counts(application, model_)) return shared(std::move(*count));
  if (auto limit = diagnose_limits(application, size, model_)) return shared(std::move(*limit));
  const bool has_node = of_nodes->code == Reason::Code::Next;
  if (auto max = diagnose_queues(application.leaf(), size); max && (has_node || max->queue != root_queue)) {
    return shared(std::move(*max));
  }
  const Time backoff = application.offer().backoff_until;
  if (has_node && backoff > draft_.now()) return shared({.code = Reason::Code::BackOff, .until = backoff});
  return has_node ? unless_room_is_held(application.entry(), std::move(of_nodes)) : of_nodes;
}

// Null unless all the placeholders of a gang that places them one by one are more than the cluster has.
ReasonPtr Explainer::too_large_a_gang(const ApplicationEntry& entry) const {
  const Resources& capacity = draft_.nodes().capacity();
  const auto type = scarcest_type(entry.spec->gang, capacity);
  if (!type) return nullptr;
  return shared({.code = Reason::Code::NeverFits,
                 .gap = {{type, capacity[*type], 0, entry.spec->gang[*type]}},
                 .gang = progress_of(entry.offer->gang),
                 .until = entry.offer->gang.deadline});
}

ReasonPtr Explainer::unless_room_is_held(const ApplicationEntry& entry, ReasonPtr reason) const {
  const FirstGang& first = model_.first_gang;
  const ApplicationEntry* gang = model_.applications.find(first.id);
  if (gang == nullptr || gang == &entry) return reason;
  return shared({.code = Reason::Code::NoRoom, .held_for = gang->spec->name, .estimated_start = first.start});
}

// The reason's numbers are for all the gang's asks together, against the whole cluster.
ReasonPtr Explainer::whole_gang_reason(const ApplicationDraft& application) {
  const ApplicationOffer& offer = application.offer();
  Reason reason = gang_reason(offer);
  if (!offer.gang.is_ready()) return shared(std::move(reason));
  const Resources total = gang_total(offer);
  const Resources& capacity = draft_.nodes().capacity();
  if (const auto type = scarcest_type(total, capacity)) {
    return shared({.code = Reason::Code::NeverFits,
                   .gap = {{type, capacity[*type], 0, total[*type]}},
                   .gang = reason.gang,
                   .until = repair_deadline(application)});
  }
  if (auto count = diagnose_counts(application, model_)) return shared(std::move(*count));
  const Resources quota = gang_quota(offer) + demand_.charge_of_gang(application);
  if (auto limit = diagnose_limits(application, quota, model_)) return shared(std::move(*limit));
  const FirstGang& first = model_.first_gang;
  auto max = diagnose_queues(application.leaf(), quota);
  if (max && max->queue != root_queue) return shared(std::move(*max));
  if (offer.backoff_until > draft_.now()) return shared({.code = Reason::Code::BackOff, .until = offer.backoff_until});
  // If the gang could ever fit, the planner would have set room aside for it or for an earlier gang.
  reason.code = first.id == ApplicationId{} ? Reason::Code::NeverFits : Reason::Code::NoRoom;
  reason.until = repair_deadline(application);
  reason.spent_flavors = flavor_quota_of_gang(application).lacking_for(total);
  if (reason.code == Reason::Code::NeverFits) return shared(std::move(reason));
  if (!max) return unless_room_is_held(application.entry(), shared(std::move(reason)));
  reason.gap = max->gap;
  return shared(std::move(reason));
}

// When the gang's other members will be evicted. Never if it is no repair, or if they may not be.
Time Explainer::repair_deadline(const ApplicationDraft& application) const {
  const GangOffer* gang = application.offer().gang.life.get();
  if (gang == nullptr || !may_evict_survivors(*gang, model_.disruption_budgets)) return never;
  return later(gang->waiting_since, application.leaf().policy().repair_timeout);
}

Reason Explainer::gang_reason(const ApplicationOffer& offer) const {
  const GangProgress& gang = offer.gang;
  const FirstGang& first = model_.first_gang;
  return {.code = Reason::Code::GangIncomplete,
          .gang = progress_of(gang),
          .estimated_start = first.id == offer.id ? first.start : never,
          .until = gang.deadline};
}

ReasonPtr Explainer::held_reason(ApplicationDraft application, const GroupOffer& group, const Ask& ask) {
  const ApplicationOffer& offer = application.offer();
  if (ask.parked) return shared({Reason::Code::BackOff});
  const GangOffer* life = offer.gang.life.get();
  if (life != nullptr && life->phase == GangOffer::Phase::Gathering) return shared(gang_reason(offer));
  if (group.idle_placeholders > 0) {
    const FlavorQuota flavors = FlavorQuota::to_relocate(application, ask);
    const Resources lack = model_.flavors.flavored_part(demand_.charge_of(ask, flavors));
    if (lack.within(flavors.left())) return node_reason(ask, flavors);
    auto limit = diagnose_limits(application, lack, model_);
    return shared(limit ? std::move(*limit) : diagnose_queues(application.leaf(), lack).value());
  }
  return shared(offer.gang.waiting > 0 ? gang_reason(offer) : Reason{Reason::Code::AwaitingRelease});
}

ReasonPtr Explainer::node_reason(const Ask& ask, const FlavorQuota& flavors) {
  const NodeFilter filter = flavors.filter_for(ask, draft_);
  const auto with_flavors = [&](Reason found) {
    if (found.nodes.contains(NodeRule::Flavor)) found.spent_flavors = flavors.lacking_for(ask.size());
    return shared(std::move(found));
  };
  if (!ask.required_node.empty()) return with_flavors(diagnose_nodes(draft_.nodes(), ask, filter, true));
  ReasonPtr& reason = node_reasons_[{ask.shape, filter.kind()}];
  if (reason) return reason;
  const bool counts = can_count();
  if (auto found = counts ? selections_.diagnose(model_, ask, filter) : std::nullopt)
    return reason = with_flavors(std::move(*found));
  // The answer is cached for the whole class, so it must ignore this ask's own reservation.
  const Ask unreserved{.shape = ask.shape};
  reason = with_flavors(diagnose_nodes(draft_.nodes(), unreserved, filter, counts));
  if (counts) --counts_left_;
  return reason;
}

std::vector<SharedReason> Explainer::reasons_of(const ApplicationEntry& entry) {
  std::vector<SharedReason> reasons;
  visit_asks(entry,
             [&](const WaitingAsk& waiting, const ReasonPtr& reason) { add_to(reasons, reason, 1, waiting.ask); });
  const GangProgress& gang = entry.offer->gang;
  // On Kubernetes the real asks are not even sent until the gang is whole.
  if (gang.waiting > 0 && !entry.hold) add_to(reasons, shared(gang_reason(*entry.offer)), 0);
  if (gang.swapping > 0) add_to(reasons, shared({Reason::Code::AwaitingRelease}), gang.swapping);
  return reasons;
}

Explanation Explainer::explain(const ApplicationEntry& entry) {
  Explanation explanation{entry.spec->name, model_.queue_of(entry).settings->path, reasons_of(entry)};
  for (const auto& chunk : model_.queue_of(entry).offer->applications[Step::Ordinary]) {
    for (const RankedApplication& listed : chunk->items) {
      ++explanation.waiting_in_queue;
      if (listed.rank.id == entry.id) explanation.position = explanation.waiting_in_queue;
    }
  }
  for (SharedReason& each : explanation.reasons) {
    each.holders = largest_holders(*each.reason, model_);
    if (!takes_advice(*each.reason)) continue;
    Advice advice = advise(draft_.application(entry), *each.ask, draft_, demand_);
    advice.applications_ahead = std::max<std::size_t>(explanation.position, 1) - 1;
    if (advice.limits.empty() && advice.node && !advice.node->is_tied && is_limited(model_.queues, entry.queue) &&
        entry.offer->groups.empty()) {
      if (!within_limits_) within_limits_ = asks_within_limits(model_, now());
      advice.limits_go_to_others = !within_limits_->contains(each.ask->id);
    }
    each.advice = std::make_shared<const Advice>(std::move(advice));
  }
  return explanation;
}

}  // namespace troupe
