#include "runtime/kubernetes/shim/group_waits.hpp"

#include <algorithm>

#include "messages/names.hpp"

namespace troupe::kube {
namespace {

constexpr Duration longest_wait_at_start = std::chrono::seconds(2);
constexpr Duration first_poll_pause = std::chrono::milliseconds(5);
constexpr Duration longest_poll_pause = std::chrono::milliseconds(500);

}  // namespace

Time GroupWaits::prepare_start(Time now) {
  if (start_deadline_ == never) {
    start_deadline_ = now + longest_wait_at_start;
    for (const PodPtr& pod : context_.store.pods()) {
      if (pod->ours() && !pod->admission_record && context_.placer.needs_groups(*pod->app_info)) {
        users_at_start_.insert(pod->app_info->user);
      }
    }
  }
  std::erase_if(users_at_start_, [&](const std::string& user) {
    return context_.placer.groups_of(user, now).state != UserGroups::State::Pending;
  });
  return users_at_start_.empty() || start_deadline_ <= now ? never : now + first_poll_pause;
}

bool GroupWaits::holds_back(const TrackedPodPtr& tracked) {
  const Time now = context_.timers.now();
  if (context_.placer.knows_groups(*tracked->app_info, now)) return false;
  const std::string& user = tracked->app_info->user;
  const UserGroups& groups = context_.placer.groups_of(user, now);
  const auto [entry, is_new] = by_user_.try_emplace(user, Waiting{.failure = groups.failure});
  entry->second.pods.insert(tracked);
  if (is_new) poll_after(first_poll_pause);
  std::string reason = "It waits for the groups of the user " + excerpt(user);
  if (!groups.failure.empty()) reason += ", which cannot be looked up: " + groups.failure;
  tracked->group_wait = std::make_unique<GroupWait>(GroupWait{user, reason + '.', !groups.failure.empty()});
  return true;
}

void GroupWaits::forget(const TrackedPodPtr& tracked) {
  const std::unique_ptr<GroupWait> wait = std::move(tracked->group_wait);
  const auto entry = wait ? by_user_.find(wait->user) : by_user_.end();
  if (entry != by_user_.end()) entry->second.pods.erase(tracked);
}

void GroupWaits::poll_after(Duration pause) {
  const Time due = context_.timers.now() + pause;
  pause_ = pause;
  if (due >= next_poll_) return;
  next_poll_ = due;
  context_.timers.after(pause, [this, due] {
    if (next_poll_ == due) poll();
  });
}

// Asking also makes the resolver repeat a look-up that has failed.
void GroupWaits::poll() {
  next_poll_ = never;
  absl::erase_if(by_user_, [this](const auto& entry) {
    const auto& [user, waiting] = entry;
    if (waiting.pods.empty()) return true;
    const UserGroups& groups = context_.placer.groups_of(user, context_.timers.now());
    if (!groups.known() && groups.failure == waiting.failure) return false;
    for (const TrackedPodPtr& tracked : waiting.pods) {
      context_.mark_dirty(tracked);
      if (tracked->app != nullptr) context_.mark_dirty(*tracked->app);
    }
    return true;
  });
  if (!by_user_.empty()) poll_after(std::min(2 * pause_, longest_poll_pause));
}

}  // namespace troupe::kube
