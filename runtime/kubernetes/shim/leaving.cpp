#include "runtime/kubernetes/shim/leaving.hpp"

namespace troupe::kube {
namespace {

void look_again_at(Time time, const TrackedPodPtr& tracked, Context& context) {
  if (time == never || std::exchange(tracked->setbacks.edit().leaving_timer, time) == time) return;
  context.timers.after(time - context.timers.now(), [&context, weak = std::weak_ptr(tracked)] {
    const TrackedPodPtr pod = weak.lock();
    if (pod && !pod->ended()) context.mark_dirty(pod);
  });
}

bool is_overdue(const TrackedPodPtr& tracked, Context& context) {
  const Time now = context.timers.now();
  const Pod& pod = *tracked->pod;
  if (!pod.terminating && tracked->life.alive()) {
    if (tracked->setbacks->spared_until > now) look_again_at(tracked->setbacks->spared_until, tracked, context);
    return tracked->setbacks->spared_until > now;
  }
  const Time overdue =
      later(pod.terminating ? pod.extras->grace_ends : tracked->setbacks->refused_since, overdue_after);
  if (overdue > now) look_again_at(overdue, tracked, context);
  return overdue <= now;
}

// The core must not evict a pod on a node outside the node selector.
bool stays_outside(const TrackedPod& tracked, const Store& store) {
  return tracked.life.alive() && !tracked.pod->terminating && store.is_outside(tracked.node());
}

}  // namespace

TraitsPtr with_leaving(TraitsPtr traits, const TrackedPodPtr& tracked, Context& context) {
  // The core knows already of the deletions that it has asked for.
  const bool is_deleted = tracked->life.end_state() == EndState::Deleting && tracked->placeholder &&
                          tracked->life.core_state() != CoreState::Releasing;
  const bool overdue = is_overdue(tracked, context) || stays_outside(*tracked, context.store);
  if (!overdue && (traits->terminating || !is_deleted)) return traits;
  Traits leaving = *traits;
  leaving.terminating |= is_deleted;
  leaving.overdue = overdue;
  return context.store.interners().traits.share(std::move(leaving));
}

}  // namespace troupe::kube
