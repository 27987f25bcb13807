#include "actors/planner/draft/application_draft.hpp"

namespace troupe {

ApplicationDraft::ApplicationDraft(const ApplicationEntry& entry, QueueDraft& leaf, ApplicationRank rank,
                                   std::vector<LimitDraft*> limits)
    : entry_(&entry),
      leaf_(&leaf),
      rank_(std::move(rank)),
      limits_(std::move(limits)),
      holds_queue_slot_(offer().holds_queue_slot),
      holds_user_slot_(offer().holds_user_slot) {
  for (const GroupOffer& group : offer().groups) groups_.push_back({&group, group.idle_placeholders});
}

bool ApplicationDraft::is_in_whole_gang(const Ask& ask) const {
  const GangProgress& gang = offer().gang;
  if (ask.placeholder) return gang.waits_whole(leaf_->policy());
  if (!gang.life || ask.outside_gang) return false;
  if (gang.life->started()) return gang.life->has_member(ask);
  if (!gang.life->admits_others) return true;
  const GangMinimum& minimum = gang.life->rules->minimum;
  return minimum.succeeded.empty() ? minimum.counts(ask.task_group) : minimum.lack_with({}).wants(ask.task_group);
}

bool ApplicationDraft::may_run() const {
  if (!holds_queue_slot_ && !leaf_->has_application_slot()) return false;
  return holds_user_slot_ || std::ranges::all_of(limits_, &LimitDraft::has_application_slot);
}

bool ApplicationDraft::within_limits(const Resources& size, const Resources& held) const {
  return std::ranges::all_of(limits_, [&](const LimitDraft* each) {
    if (held.empty()) return size.within(each->headroom);
    Resources headroom = each->headroom;
    headroom.use_up(Resources() - held);
    return size.within(headroom);
  });
}

void ApplicationDraft::count_awaiting(const Resources& size, int sign) {
  leaf_->count_awaiting(size, sign);
  for (LimitDraft* limit : limits_) limit->headroom.use_up(sign > 0 ? size : Resources() - size);
}

Resources ApplicationDraft::quota_left(const Resources& held) const {
  Resources left = leaf_->quota_left();
  for (const LimitDraft* limit : limits_) left.limit_to(limit->headroom);
  left.use_up(Resources() - held);
  return left;
}

bool ApplicationDraft::has_quota_set_aside(const Ask& ask) {
  if (!ask.placeholder && has_idle_placeholder(ask)) return true;
  if (offer().resources.awaiting.empty()) return false;
  return std::ranges::any_of(offer().asks[Step::Reserved], [&](const auto& chunk) {
    return std::ranges::any_of(chunk->items, [&](const WaitingAsk& each) {
      return each.ask->id == ask.id && each.reservation.awaits_victims;
    });
  });
}

void ApplicationDraft::allocate(const WaitingAsk& waiting, const Resources& size) {
  const Ask& ask = *waiting.ask;
  use_headroom(size);
  stop_waiting(ask);
  if (waiting.reservation.awaits_victims) count_awaiting(ask.charge(), -1);
  count_as_running();
  if (ask.placeholder) {
    foresee_replacement(ask);
  } else if (leaf_->policy().fair) {
    granted_ += size;
    rank_.usage = usage_ratios(offer().real + granted_, leaf_->guaranteed());
  }
}

void ApplicationDraft::count_as_running() {
  if (!std::exchange(holds_queue_slot_, true)) leaf_->take_application_slot();
  if (!std::exchange(holds_user_slot_, true)) {
    for (LimitDraft* limit : limits_) ++limit->applications;
  }
}

void ApplicationDraft::use_headroom(const Resources& size) {
  leaf_->allocate(size);
  for (LimitDraft* limit : limits_) limit->headroom.use_up(size);
}

void ApplicationDraft::stop_waiting(const Ask& ask) {
  if (!offer().hold) leaf_->stop_waiting(ask);
  if (!priorities_) priorities_ = offer().priorities;
  priorities_->add(ask.priority, -1);
  rank_.priority = priorities_->highest();
}

// The application will at once replace a new placeholder with its first held ask. That ask then stops waiting, so the
// rest of this plan must not count its priority.
void ApplicationDraft::foresee_replacement(const Ask& placeholder) {
  GroupDraft* group = group_of(placeholder);
  if (group == nullptr || offer().gang.life || group->chunk == group->offer->held.size()) return;
  const auto& items = group->offer->held[group->chunk]->items;
  const Ask& real = *items[group->item].ask;
  if (real.traits || !real.required_node.empty() || !real.size().fits_in(placeholder.size())) return;
  stop_waiting(real);
  if (++group->item == items.size()) {
    ++group->chunk;
    group->item = 0;
  }
}

bool ApplicationDraft::has_idle_placeholder(const Ask& real) {
  const GroupDraft* group = group_of(real);
  return group != nullptr && group->idle > 0;
}

void ApplicationDraft::take_placeholder(const Ask& real, const IdlePlaceholder* found) {
  GroupDraft& group = *group_of(real);
  --group.idle;
  if (found != nullptr) {
    auto& spare = *group.with_traits;
    spare.erase(std::next(std::find(spare.rbegin(), spare.rend(), found)).base());
  }
  stop_waiting(real);
}

const IdlePlaceholder* ApplicationDraft::find_placeholder(const Ask& real,
                                                          absl::FunctionRef<bool(const IdlePlaceholder&)> accepts) {
  GroupDraft& group = *group_of(real);
  if (!group.with_traits) {
    group.with_traits.emplace();
    for (const auto& chunk : group.offer->idle_for_planner) {
      for (const IdlePlaceholder& placeholder : chunk->items) group.with_traits->push_back(&placeholder);
    }
    std::reverse(group.with_traits->begin(), group.with_traits->end());
  }
  const auto& spare = *group.with_traits;
  const auto found = std::find_if(spare.rbegin(), spare.rend(), [&](const IdlePlaceholder* each) {
    return real.size().fits_in(each->ask->size()) && accepts(*each);
  });
  return found == spare.rend() ? nullptr : *found;
}

ApplicationDraft::GroupDraft* ApplicationDraft::group_of(const Ask& ask) {
  const auto found = std::partition_point(groups_.begin(), groups_.end(),
                                          [&](const GroupDraft& group) { return group.offer->name < ask.task_group; });
  return found != groups_.end() && found->offer->name == ask.task_group ? &*found : nullptr;
}

}  // namespace troupe
