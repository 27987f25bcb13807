#include "actors/planner/preemption/queue_preemption.hpp"

#include <algorithm>
#include <limits>

#include "actors/planner/preemption/borrowing.hpp"
#include "actors/planner/preemption/firm_reservation.hpp"
#include "actors/planner/preemption/victim_search.hpp"

namespace troupe {
namespace {

// So many nodes are quicker to try one by one than to find out what the whole cluster could give.
constexpr std::size_t max_nodes_tried_directly = 64;
constexpr std::uint64_t any_filter = std::numeric_limits<std::uint64_t>::max();

}  // namespace

bool QueuePreemption::may_gain(const QueueDraft& leaf, const DemandSummary& asks) {
  if (!asks.any_may_preempt || !has_any_claim(draft_, leaf)) return false;
  const Ask best{.shape = asks.smallest,
                 .priority = leaf.offer().priorities.highest(),
                 .may_preempt = true,
                 .created = asks.oldest,
                 .queue = leaf.offer().id};
  const FailedPreemptions::Key key{best.queue, best.shape, best.priority, any_filter};
  if (has_failed(key) || !best.size().fits_in(draft_.nodes().largest_capacity())) return false;
  const Claim claim(draft_, leaf, best, {charge_within_guarantee(leaf, best.shape)});
  if (claim.bar() != PreemptionBar::None) return false;
  // Fetching the lists and visiting every queue is left to an ask whose own search needs that.
  if (!draft_.model().allocations.all_fresh() || !winnable_.contains(sources_key_of(claim))) return true;
  const WinnableRoom& winnable = winnable_by(claim);
  if (winnable.with_any_victims().may_have_room(best.size())) return true;
  memory_.failures.add(key, draft_.now(), winnable.next_growth());
  return false;
}

bool QueuePreemption::await_claim(const QueueDraft& leaf, const Resources& size, Triggers& triggers) const {
  if (!has_any_claim(draft_, leaf)) return false;
  const bool has_flavors = !leaf.flavors().empty();
  const bool is_barred = !has_flavors && !leaf.policy().preempts_within_queue && !fits_guarantee(leaf, size);
  if (const QueueDraft* guarantor = guarantor_of(leaf); guarantor != nullptr && (is_barred || has_flavors))
    triggers.emplace_back(Subject(guarantor->offer().id));
  if (has_flavors) triggers.emplace_back(Subject(Happening::ConstraintsEased));  // a node may bring new flavors
  return !is_barred;
}

bool QueuePreemption::attempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
                              const Rival* first_gang) {
  const Ask& ask = *waiting.ask;
  if (!ask.may_preempt || !ask.required_node.empty() || !has_any_claim(draft_, application.leaf())) return false;
  std::optional<Result> best;
  for (FlavorChoice& choice : flavor_choices(application, ask)) {
    if (choice.quota.limits_nothing()) {
      best = find_for_ask(application, waiting, std::move(choice), filter, first_gang);
    } else if (application.within_limits(*choice.charge)) {
      const NodeFilter on_flavors = choice.quota.filter_for(ask, draft_);
      keep_cheaper(best, find_for_ask(application, waiting, std::move(choice), on_flavors, first_gang));
      on_flavors.await();
    }
  }
  if (best) carry_out(application, *best);
  return best.has_value();
}

void QueuePreemption::keep_cheaper(std::optional<Result>& best, std::optional<Result> other) {
  if (other && (!best || other->victims.cost() < best->victims.cost())) best = std::move(other);
}

std::optional<QueuePreemption::Result> QueuePreemption::find_for_ask(const ApplicationDraft& application,
                                                                     const WaitingAsk& waiting, FlavorChoice choice,
                                                                     const NodeFilter& filter,
                                                                     const Rival* first_gang) {
  const Ask& ask = *waiting.ask;
  const NodeRef& own = waiting.reservation.node;
  const bool is_special = own || draft_.model().comebacks.is_looping(ask.application, ask.created) ||
                          draft_.model().repeated_plans.spares_work_since(ask) != never;
  const FailedPreemptions::Key key{ask.queue, ask.shape, ask.priority,
                                   2 * filter.kind() + (first_gang != nullptr ? 1 : 0), is_special ? ask.id : AskId{}};
  if (has_failed(key)) return std::nullopt;
  const auto search = [&](SearchContext& context) -> std::optional<Result> {
    const NodeFilter with_reserved = context.claim.flavors().filter_for(ask, draft_);
    auto found = VictimSearch(context, with_reserved, filter).find(own ? std::optional(own->slot) : std::nullopt);
    if (!found) return std::nullopt;
    return Result{{{&waiting, found->node}}, std::move(found->victims)};
  };
  const SelectedNodes* selected = filter.selected();
  const bool has_few_nodes = selected != nullptr && selected->slots.size() <= max_nodes_tried_directly &&
                             draft_.nodes().size() > small_cluster;
  return find(Claim(draft_, application.leaf(), ask, std::move(choice)), key, first_gang,
              filter.depends_on_allocations(), search, has_few_nodes ? selected : nullptr);
}

std::optional<QueuePreemption::Result> QueuePreemption::find(const Claim& claim, const FailedPreemptions::Key& key,
                                                             const Rival* first_gang, bool is_picky, Search search,
                                                             const SelectedNodes* few_nodes) {
  if (claim.bar() != PreemptionBar::None || memory_.failures.is_resting(claim.ask().owner) ||
      !draft_.has_allocation_lists())
    return std::nullopt;
  const Time began = stopwatch_ ? stopwatch_() : Time();
  SearchContext context{draft_, claim, headroom_, memory_.failures, key, first_gang, few_nodes};
  if (few_nodes == nullptr) {
    memory_.without_victims.refresh(draft_);
    context.without_victims = &memory_.without_victims;
    context.with_victims = &winnable_by(claim);
    context.outdated = context.with_victims->next_growth();
  }
  std::optional<Result> result;
  if (headroom_.prepare(claim)) {
    const Trial trial(draft_);
    context.shares_nodes = !claim.ask().traits || suppose_reserved_placed(is_picky);
    // An ask's size has only the least that its devices count as. It may not evict for more than its guarantee covers.
    if (claim.is_within_guarantee()) draft_.suppose_device_ceiling(unused_guarantee(claim.leaf()));
    result = search(context);
  }
  if (stopwatch_) draft_.note_victim_search(stopwatch_() - began);
  if (result) {
    memory_.failures.give_turn_back(key);
  } else {
    memory_.failures.add(key, draft_.now(), std::min(context.outdated, claim.next_unshielded()));
  }
  return result;
}

void QueuePreemption::carry_out(ApplicationDraft& application, const Result& result) {
  const AskPtr& preemptor = result.places.front().first->ask;
  const std::vector<Evictable*> victims = result.victims.allocations();
  draft_.note_comebacks(*preemptor, victims);
  for (Evictable* victim : victims) {
    const bool is_own = victim->ask->queue == preemptor->queue;
    draft_.evict(*victim, is_own ? "its queue has work of a higher priority" : "a queue wins back its guarantee",
                 preemptor);
  }
  for (const auto& [waiting, node] : result.places) {
    if (!victims.empty()) draft_.note_plan(*waiting->ask);
    draft_.displace(*waiting->ask, node);
    draft_.reserve(application, *waiting, node, true);
  }
}

QueuePreemption::SourcesKey QueuePreemption::sources_key_of(const Claim& claim) {
  const QueueDraft& leaf = claim.leaf();
  const bool is_like_its_siblings = !leaf.policy().preempts_within_queue && &fence_of(leaf) != &leaf;
  SourcesKey key;
  auto& [queue, priority, types, is_within_guarantee] = key;
  queue = is_like_its_siblings ? leaf.parent()->offer().id : leaf.offer().id;
  priority = is_like_its_siblings ? lift_priority(leaf.policy(), claim.ask().priority) : claim.ask().priority;
  for (const auto& promised : leaf.guaranteed()) types.set(promised.type(), promised.amount() > 0 ? 1 : 0);
  is_within_guarantee = claim.is_within_guarantee();
  return key;
}

WinnableRoom& QueuePreemption::winnable_by(const Claim& claim) {
  std::shared_ptr<WinnableRoom>& winnable = winnable_[sources_key_of(claim)];
  if (!winnable) winnable = memory_.with_victims.with(victim_sources_of(claim, draft_));
  winnable->refresh(draft_);
  return *winnable;
}

// Lets filters see the asks with firm reservations, so that two which exclude each other do not both evict for one
// place. Returns false if they are too many for that.
bool QueuePreemption::suppose_reserved_placed(bool all) {
  const NodeIndex& nodes = draft_.nodes();
  if (!all && !nodes.any_firm_reservation_repels()) return true;
  if (nodes.firmly_reserved().size() > max_nodes_with_supposed_asks) return false;
  for (const NodeSlot node : nodes.firmly_reserved()) {
    for (const Reservation& each : nodes[node].room.reservations) {
      if (each.ask->traits && (all || repels(*each.ask))) draft_.suppose_placed(*each.ask, node, {.leaving = true});
    }
  }
  return true;
}

}  // namespace troupe
