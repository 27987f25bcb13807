#include "actors/planner/model/limit_usage.hpp"

#include <algorithm>

namespace troupe {

std::string LimitUsages::choose_group(const QueueIndex& queues, QueueId leaf, const User& user) {
  for (const QueueEntry* queue = &queues.at(leaf); queue != nullptr; queue = queues.parent_of(*queue)) {
    for (const Limit& limit : queue->settings->limits()) {
      const auto own =
          std::find_first_of(limit.groups.begin(), limit.groups.end(), user.groups.begin(), user.groups.end());
      if (own != limit.groups.end()) return *own;
    }
    if (queue->settings->group_limit("*") != nullptr) return "*";
  }
  return {};
}

bool LimitUsages::lost_a_group_limit(const QueueIndex& queues, const Charges& charges) const {
  return std::any_of(charges.limits.begin(), charges.limits.end(), [&](LimitId id) {
    const auto& [queue, of_group, name] = at(id).key;
    return of_group && queues.at(queue).settings->group_limit(name) == nullptr;
  });
}

Charges LimitUsages::join(const QueueIndex& queues, QueueId leaf, const std::string& user, std::string group) {
  Charges charges{std::move(group)};
  for (const QueueEntry* queue = &queues.at(leaf); queue != nullptr; queue = queues.parent_of(*queue)) {
    if (queue->settings->limits().empty()) continue;
    join(charges, {queue->id, false, user}, queue->settings->user_limit(user));
    join(charges, {queue->id, true, charges.group}, queue->settings->group_limit(charges.group));
  }
  return charges;
}

void LimitUsages::join(Charges& charges, LimitUsage::Key key, const Limit* limit) {
  if (limit == nullptr) return;
  const auto [known, is_new] = ids_.try_emplace(key);
  if (is_new) {
    known->second = id_source_.next();
    usages_[known->second] = {std::move(key), limit->max_resources, limit->max_applications};
  }
  ++usages_.at(known->second).members;
  charges.limits.push_back(known->second);
}

void LimitUsages::exchange(const Charges& charges, const ApplicationOffer& before, const ApplicationOffer& after) {
  for (const LimitId id : charges.limits) {
    LimitUsage& limit = usages_.at(id);
    limit.usage += after.resources.allocated;
    limit.usage -= before.resources.allocated;
    limit.awaiting += after.resources.awaiting;
    limit.awaiting -= before.resources.awaiting;
    limit.applications += after.holds_user_slot ? 1 : 0;
    limit.applications -= before.holds_user_slot ? 1 : 0;
  }
}

void LimitUsages::leave(const Charges& charges) {
  for (const LimitId id : charges.limits) {
    const auto limit = usages_.find(id);
    if (--limit->second.members > 0) continue;
    ids_.erase(limit->second.key);
    usages_.erase(limit);
  }
}

}  // namespace troupe
