#include "actors/planner/preemption/queue_preemption.hpp"

#include <algorithm>

namespace troupe {
namespace {

bool fits_remaining_guarantee(const QueueDraft& queue, const Resources& size) {
  return std::all_of(queue.guaranteed().begin(), queue.guaranteed().end(), [&](const Resources::Entry& promised) {
    const Amount asked = size[promised.type()];
    return asked == 0 || asked <= promised.amount() - queue.projected_usage(promised.type());
  });
}

bool is_guaranteed(const QueueDraft& leaf, const Resources& size) {
  if (!leaf.guaranteed().empty()) return fits_remaining_guarantee(leaf, size);
  bool any_guarantee = false;
  for (const QueueDraft* queue = leaf.parent(); queue != nullptr; queue = queue->parent()) {
    if (!fits_remaining_guarantee(*queue, size)) return false;
    any_guarantee |= !queue->guaranteed().empty();
  }
  return any_guarantee;
}

// The key that pauses all asks of the leaf, until its highest priority changes.
FailedPreemptions::Key key_of(const QueueDraft& leaf) {
  return {leaf.offer().id, nullptr, leaf.offer().priorities.highest(), nullptr, 0};
}

}  // namespace

bool may_win_back(Draft& draft, const QueueDraft& leaf, const Resources& size, Time created) {
  return draft.model().config->queue_preemption && is_guaranteed(leaf, size) &&
         draft.has_come(later(created, leaf.policy().preemption_delay));
}

bool QueuePreemption::is_entitled(QueueDraft& leaf, const Resources& size, Time created) {
  return size.fits_in(draft_.nodes().largest_capacity()) && may_win_back(draft_, leaf, size, created) && may_gain(leaf);
}

// If no ask of the leaf could gain from a search, they all pause together, whatever their sizes.
bool QueuePreemption::may_gain(const QueueDraft& leaf) {
  if (is_paused(key_of(leaf)) || !draft_.has_come(failures_.next_first_search())) return false;
  if (bounds_.any_for(leaf)) return true;
  pause(key_of(leaf));
  return false;
}

bool QueuePreemption::is_paused(const FailedPreemptions::Key& key) {
  const auto until = failures_.paused_until(key, draft_.now());
  if (until) draft_.retry_at(*until);
  return until.has_value();
}

void QueuePreemption::pause(const FailedPreemptions::Key& key) {
  draft_.retry_at(failures_.add(key, draft_.now(), bounds_.next_to_yield()));
}

bool QueuePreemption::attempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter) {
  const Ask& ask = *waiting.ask;
  const NodeRef& own = waiting.reservation.node;
  if (!ask.may_preempt || !ask.required_node.empty() || waiting.caused_preemption ||
      !is_entitled(application.leaf(), ask.size(), ask.created)) {
    return false;
  }
  const FailedPreemptions::Key key{ask.queue, ask.shape, ask.priority, own, filter.kind()};
  if (is_paused(key)) return false;
  const GuaranteePolicy policy(draft_, application.leaf(), ask);
  const Preemptor preemptor{ask, policy, filter};
  const auto equals = std::tuple(ask.queue, ask.shape, ask.priority, filter.kind());
  const bool is_new = !searches_.contains(equals);
  const Time began = stopwatch_ ? stopwatch_() : Time();
  if (is_new) {
    const auto nodes = nodes_to_search(policy, waiting, key);
    if (!nodes) return false;
    searches_.emplace(equals, Search{{draft_, preemptor, *nodes}});
  }
  if (!draft_.has_allocation_lists()) return false;
  Search& search = searches_.at(equals);
  const auto preemption = search.victims.find(preemptor, own ? std::optional(own->slot) : std::nullopt);
  if (stopwatch_) draft_.note_victim_search(stopwatch_() - began);
  if (preemption) {
    search.has_succeeded = true;
    failures_.forget(key);
    failures_.forget(key_of(application.leaf()));
    carry_out(application, waiting, preemptor, *preemption);
    return true;
  }
  // No pause if this search has served an earlier ask: it may only have used up its nodes, and the next plan looks
  // again.
  if (!search.has_succeeded) pause(key);
  if (is_new) failures_.pay_for_search(draft_.nodes().size(), draft_.now());
  return false;
}

// The nodes on which to look for victims. None if a search would be in vain, or cannot be done in this plan.
std::optional<std::vector<NodeSlot>> QueuePreemption::nodes_to_search(const GuaranteePolicy& policy,
                                                                      const WaitingAsk& waiting,
                                                                      const FailedPreemptions::Key& key) {
  const Ask& ask = *waiting.ask;
  const NodeIndex& index = draft_.nodes();
  std::vector<NodeSlot> nodes = bounds_.nodes_to_take_over(ask);
  if (nodes.empty() && !waiting.reservation.node && !index.any_large_enough(ask.shape)) {
    draft_.retry_at(bounds_.next_to_yield());
    return std::nullopt;
  }
  if (nodes.empty() && !bounds_.any_queue_gives(policy, ask)) {
    pause(key);
    return std::nullopt;
  }
  if (!draft_.has_come(failures_.next_search(key)) || !draft_.has_allocation_lists()) return std::nullopt;
  if (const QueueDraft& leaf = draft_.queue(ask.queue); !bounds_.any_outranked_by(leaf)) {
    pause(key_of(leaf));
    return std::nullopt;
  }
  if (searches_.size() >= max_searches) {
    draft_.stop();
    return std::nullopt;
  }
  for (NodeSlot slot = 0; slot < index.slots().size(); ++slot) {
    if (index.is_open(slot)) nodes.push_back(slot);
  }
  return nodes;
}

void QueuePreemption::carry_out(ApplicationDraft& application, const WaitingAsk& waiting, const Preemptor& preemptor,
                                const Preemption& preemption) {
  const Ask& ask = *waiting.ask;
  const NodeRef& own = waiting.reservation.node;
  const std::vector<Evictable*> victims = preemption.victims.allocations();
  // An ask that takes an evicted gang's room counts against its guarantee as if it had evicted, or else the asks behind
  // it would evict beyond the guarantee.
  bool awaits_victims = !victims.empty();
  if (is_a_gang_leaving()) {
    if (awaits_victims && preemptor.policy.missing_headroom().empty() && coming_room_.claim(ask, preemptor.filter)) {
      application.leaf().count_awaiting(ask.size(), 1);
      return;
    }
    awaits_victims |= !draft_.nodes()[preemption.node].room.leaving.empty();
  }
  // With no victims, the ask only waits for room that is on its way, and it may be doing that already.
  if (!awaits_victims && own && own->slot == preemption.node) return;
  draft_.open_to(ask, preemption.node);
  for (Evictable* victim : victims) draft_.evict(*victim, "a queue wins back its guarantee", waiting.ask);
  draft_.reserve(application, waiting, preemption.node, awaits_victims);
  coming_room_.note_reserved(preemption.node);
}

bool QueuePreemption::is_a_gang_leaving() {
  if (!gang_was_leaving_) {
    const ApplicationIndex& applications = draft_.model().applications;
    gang_was_leaving_ = std::ranges::any_of(applications.indivisible_gangs(), [&](ApplicationId id) {
      return !applications.at(id).offer->resources.preempting.empty();
    });
  }
  return *gang_was_leaving_ || !draft_.freed_by_gangs().empty();
}

}  // namespace troupe
