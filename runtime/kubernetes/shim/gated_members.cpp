#include "runtime/kubernetes/shim/gated_members.hpp"

namespace troupe::kube {

void GatedMembers::update(const TrackedPod& tracked) {
  const Pod& pod = *tracked.pod;
  if (pods_.empty() && !pod.gated) return;
  if (const auto known = pods_.extract(pod.uid)) count(*known.mapped(), -1);
  if (!pod.gated || !pod.ours() || pod.app_info->task_group.empty() || pod.terminating || tracked.ended()) return;
  pods_[pod.uid] = tracked.pod;
  count(pod, +1);
}

void GatedMembers::count(const Pod& pod, int sign) {
  const Key key = key_of(pod);
  Headcount& counts = counts_[key];
  counts.add(pod.app_info->task_group, sign);
  if (counts.empty()) counts_.erase(key);
  const auto follower = followers_.find(key);
  if (follower == followers_.end()) return;
  if (const TrackedApplicationPtr app = follower->second.lock()) context_.mark_dirty(*app);
}

Headcount GatedMembers::of(const TrackedApplication& app) const {
  if (counts_.empty()) return {};
  const auto found = counts_.find(key_of(*app.submission->originator));
  return found == counts_.end() ? Headcount() : found->second;
}

void GatedMembers::follow(TrackedApplication& app) {
  followers_[key_of(*app.submission->originator)] = app.weak_from_this();
}

void GatedMembers::forget(const TrackedApplication& app, const Pod& last) {
  const auto follower = followers_.find(key_of(last));
  if (follower != followers_.end() && follower->second.lock().get() == &app) followers_.erase(follower);
}

}  // namespace troupe::kube
