#include "actors/planner/draft/queue_draft.hpp"

namespace troupe {

QueueDraft::QueueDraft(const QueueOffer& offer, QueueDraft* parent, const NodeIndex& nodes, const FlavorIndex& flavors,
                       Time now)
    : offer_(&offer),
      parent_(parent),
      flavors_(&flavors),
      max_(parent == nullptr ? &nodes.capacity() : &offer.quota.max),
      resources_(offer.resources),
      pending_(offer.resources.pending.sum() - offer.resources.on_hold.sum()),
      headroom_(parent == nullptr ? nodes.capacity() : offer.headroom),
      running_(offer.running),
      priority_(offer.priority()) {
  if (!resources_.on_hold.empty()) resources_.pending -= resources_.on_hold;
  // One node's overcommit takes no room from the others.
  if (parent == nullptr) headroom_.use_up(resources_.allocated - resources_.off_nodes - nodes.overcommit());
  if (parent == nullptr || parent->policy().half_life == Duration()) return;
  Resources room = nodes.capacity();
  for (const QueueDraft* above = parent; above->parent_ != nullptr; above = above->parent_) room.limit_to(above->max());
  past_ratio_ = fair_share_of(*offer.past, guaranteed(), *parent->offer().past, room, now).ratio();
}

bool QueueDraft::is_at_or_below(const QueueDraft& ancestor) const {
  return this == &ancestor || (parent_ != nullptr && parent_->is_at_or_below(ancestor));
}

bool QueueDraft::has_headroom(const Resources& size, const Resources& held) const {
  return parent_ == nullptr ? size.within(headroom_)
                            : has_own_headroom(size, held) && parent_->has_headroom(size, held);
}

bool QueueDraft::has_quota(const Resources& size) const {
  return parent_ == nullptr || (has_own_headroom(size, {}) && parent_->has_quota(size));
}

Resources QueueDraft::quota_left() const {
  if (parent_ == nullptr) return {};
  Resources left = parent_->quota_left();
  left.limit_to(headroom_);
  if (resources_.awaiting.empty()) return left;
  for (const auto& limit : max()) left.limit_to({{limit.type(), limit.amount() - projected_usage(limit.type())}});
  return left;
}

bool QueueDraft::has_own_headroom(const Resources& size, const Resources& held) const {
  return size.within(headroom_) && (resources_.awaiting.empty() || projected_excess_with(size, held).empty());
}

Resources QueueDraft::projected_excess_with(const Resources& size, const Resources& held) const {
  Resources excess;
  for (const auto& limit : max()) {
    const ResourceType type = limit.type();
    const Amount over = projected_usage(type) - held[type] + size[type] - limit.amount();
    if (size[type] > 0 && over > 0) excess.set(type, over);
  }
  return excess;
}

Resources QueueDraft::committed() const {
  Resources usage = resources_.allocated;
  if (parent_ != nullptr) usage.raise_to(staying() + resources_.awaiting);
  return usage;
}

bool QueueDraft::has_application_slot() const {
  return has_own_application_slot() && (parent_ == nullptr || parent_->has_application_slot());
}

QueueRank QueueDraft::rank() const {
  QueueRank rank{.share = share(),
                 .priority = -std::int64_t{priority_},
                 .pending = -pending_,
                 .position = offer_->settings->position,
                 .id = offer_->id};
  if (parent_->policy().priority_first) rank.leading_priority = rank.priority;
  if (parent_->policy().half_life > Duration())
    rank.past = {!is_owed(guaranteed(), resources_.allocated, resources_.pending), past_ratio_};
  return rank;
}

double QueueDraft::share() const {
  if (share_) return *share_;
  double largest = 0;
  for (const auto& used : resources_.allocated) {
    if (const auto base = share_base(used.type())) {
      largest = std::max(largest, *base == 0 ? 1 : to_double(used.amount()) / to_double(*base));
    }
  }
  return share_.emplace(largest);
}

std::optional<Amount> QueueDraft::share_base(ResourceType type) const {
  std::optional<Amount> base = guaranteed().find(type);
  for (const QueueDraft* queue = this; !base && queue != nullptr; queue = queue->parent_)
    base = queue->max_->find(type);
  return base;
}

void QueueDraft::allocate(const Resources& size) {
  for (QueueDraft* queue = this; queue != nullptr; queue = queue->parent_) {
    queue->resources_.allocated += size;
    queue->headroom_.use_up(size);
    queue->share_.reset();
  }
}

void QueueDraft::stop_waiting(const Ask& ask) {
  const Amount size = ask.size().sum();
  for (QueueDraft* queue = this; queue != nullptr; queue = queue->parent_) queue->pending_ -= size;

  // Walks up while the queue's priority changes. Each parent drops the child's old priority, and adds its new one if
  // the child still has waiting asks.
  std::int32_t gone = ask.priority;
  std::optional<std::int32_t> come;
  for (QueueDraft* queue = this; queue != nullptr && come != gone; queue = queue->parent_) {
    PriorityCounts& counts =
        queue->priorities_ ? *queue->priorities_ : queue->priorities_.emplace(queue->offer_->priorities);
    counts.add(gone, -1);
    if (come) counts.add(*come, 1);
    gone = std::exchange(queue->priority_, queue_priority(queue->policy(), counts));
    come = counts.empty() ? std::nullopt : std::optional(queue->priority_);
  }
}

void QueueDraft::take_application_slot() {
  for (QueueDraft* queue = this; queue != nullptr; queue = queue->parent_) ++queue->running_;
}

void QueueDraft::count_eviction(const Resources& size, int sign) {
  for (QueueDraft* queue = this; queue != nullptr; queue = queue->parent_) queue->resources_.leaving.add(size, sign);
}

void QueueDraft::count_awaiting(const Resources& size, int sign) {
  for (QueueDraft* queue = this; queue != nullptr; queue = queue->parent_) queue->resources_.awaiting.add(size, sign);
}

}  // namespace troupe
