#include "runtime/kubernetes/shim/gang_roster.hpp"

namespace troupe::kube {
namespace {

GangRoster::MemberState member_state_of(const TrackedPod& tracked, const Store& store) {
  using enum GangRoster::MemberState;
  if (tracked.ended() || !tracked.life.alive() || tracked.pod->terminating) return Gone;
  if (tracked.bound()) return store.node(tracked.node()) != nullptr ? Started : Gone;
  const BindState state = tracked.life.bind_state();
  if (state == BindState::BindSent) return Started;
  if (!tracked.setbacks->blocked_reason.empty()) return Blocked;
  if (!tracked.life.in_core() || tracked.life.target().empty()) return Waiting;
  if (state == BindState::BindQueued) return Started;
  return state == BindState::AwaitingGang ? Ready : Placed;
}

}  // namespace

bool GangRoster::update(const TrackedPodPtr& tracked, const Store& store) {
  const MemberState state = member_state_of(*tracked, store);
  const auto [found, is_new] = entries_.try_emplace(tracked.get(), Entry{tracked, state});
  if (is_new) {
    count_succeeded_beside(*tracked, store);
  } else if (found->second.state == state) {
    return false;
  } else {
    count(found->second, -1);
    found->second.state = state;
  }
  count(found->second, +1);
  return true;
}

void GangRoster::remove(const TrackedPod& tracked, const Store& store) {
  const auto known = entries_.extract(&tracked);
  if (!known) return;
  count(known.mapped(), -1);
  if (store.succeeded().contains(tracked.pod->uid)) count_succeeded(tracked.pod->uid, tracked.app_info->task_group);
}

void GangRoster::begin_run(const Store& store) {
  succeeded_ = {};
  succeeded_uids_.clear();
  owners_.clear();
  run_since_ = never;
  for (const auto& [tracked, entry] : entries_) count_succeeded_beside(*tracked, store);
}

void GangRoster::count(const Entry& entry, int sign) {
  counts_.at(static_cast<std::size_t>(entry.state)).add(entry.tracked->app_info->task_group, sign);
  if (entry.state != MemberState::Ready) return;
  if (sign > 0) {
    ready_.emplace(entry.tracked->arrival, entry.tracked);
  } else {
    ready_.erase(entry.tracked->arrival);
  }
}

void GangRoster::count_succeeded(const std::string& uid, const std::string& task_group) {
  if (succeeded_uids_.insert(uid).second) succeeded_.add(task_group, 1);
}

// Pods of another owner, or of none, count only if they ran beside a pod that still runs: a restart finds them so.
void GangRoster::count_succeeded_beside(const TrackedPod& tracked, const Store& store) {
  const Pod& pod = *tracked.pod;
  if (pod.terminating) return;
  const bool is_new_owner = !pod.bare() && owners_.insert(pod.owner).second;
  const bool is_oldest =
      !pod.node.empty() && pod.created < run_since_ && member_state_of(tracked, store) == MemberState::Started;
  if (is_oldest) run_since_ = pod.created;
  if (!is_new_owner && !is_oldest) return;
  store.succeeded().visit_beside(pod, [&](const std::string& uid, const SucceededPods::Entry& done) {
    if ((is_new_owner && done.owner == pod.owner) || done.scheduled >= run_since_)
      count_succeeded(uid, done.task_group);
  });
}

Headcount GangRoster::unstarted() const {
  using enum MemberState;
  return (*this)[Blocked] + (*this)[Waiting] + (*this)[Placed] + (*this)[Ready];
}

std::vector<TrackedPodPtr> GangRoster::ready() const {
  std::vector<TrackedPodPtr> pods;
  pods.reserve(ready_.size());
  for (const auto& [arrival, tracked] : ready_) pods.push_back(tracked);
  return pods;
}

}  // namespace troupe::kube
