#include "actors/planner/draft/queue_draft.hpp"

namespace troupe {

QueueDraft::QueueDraft(const QueueOffer& offer, QueueDraft* parent, const Resources& cluster)
    : offer_(&offer),
      parent_(parent),
      max_(parent == nullptr ? &cluster : &offer.quota.max),
      resources_(offer.resources),
      pending_(offer.resources.pending.sum()),
      headroom_(parent == nullptr ? cluster : offer.headroom),
      running_(offer.running),
      priority_(offer.priority()) {
  if (parent == nullptr) headroom_.use_up(resources_.allocated - resources_.off_nodes);
}

bool QueueDraft::is_at_or_below(const QueueDraft& ancestor) const {
  return this == &ancestor || (parent_ != nullptr && parent_->is_at_or_below(ancestor));
}

bool QueueDraft::has_headroom(const Resources& size) const {
  return size.within(headroom_) && (parent_ == nullptr || parent_->has_headroom(size));
}

bool QueueDraft::has_application_slot() const {
  const std::uint64_t most = offer_->quota.max_applications;
  return (most == 0 || running_ < most) && (parent_ == nullptr || parent_->has_application_slot());
}

bool QueueDraft::goes_before(const QueueDraft& sibling) const {
  if (priority_ != sibling.priority_ && parent_->policy().priority_first) return priority_ > sibling.priority_;
  if (share() != sibling.share()) return share() < sibling.share();
  if (priority_ != sibling.priority_) return priority_ > sibling.priority_;
  // The queue with more pending goes first. Comparing type by type gives no total order, so this compares the sums.
  if (pending_ != sibling.pending_) return pending_ > sibling.pending_;
  return offer_->id < sibling.offer_->id;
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
