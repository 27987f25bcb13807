#include "runtime/kubernetes/shim/device_tracker.hpp"

#include <algorithm>

#include "messages/names.hpp"
#include "runtime/base/log.hpp"
#include "runtime/kubernetes/shim/leaving.hpp"

namespace troupe::kube {

void DeviceTracker::resync_pools_on(const std::string& node) {
  const std::set<std::string>* keys = find_in(pools_by_node_, node);
  if (keys == nullptr) return;
  for (const std::string& key : *keys) {
    sent_.at(key).pool = nullptr;
    context_.dirty_pools.insert(key);
  }
}

void DeviceTracker::mark_pools_on(const std::string& node) {
  if (const auto* keys = find_in(pools_by_node_, node)) context_.dirty_pools.insert(keys->begin(), keys->end());
}

void DeviceTracker::send_changes() {
  if (std::exchange(classes_changed_, false)) send_classes();
  for (const std::string& key : std::exchange(context_.dirty_pools, {})) send_pool(key);
}

void DeviceTracker::send_classes() {
  std::vector<DeviceClass> classes = cache_.is_readable() ? cache_.classes().values() : std::vector<DeviceClass>();
  if (std::exchange(core_has_classes_, !classes.empty()) || core_has_classes_) {
    context_.inputs.emplace_back(
        SetDeviceClasses{std::make_shared<const std::vector<DeviceClass>>(std::move(classes))});
  }
  if (std::exchange(was_readable_, cache_.is_readable()) == was_readable_) return;
  for (std::string& key : cache_.pool_keys()) context_.dirty_pools.insert(std::move(key));
}

void DeviceTracker::send_pool(const std::string& key) {
  const Pool* pool = cache_.is_readable() ? cache_.pool(key) : nullptr;
  if (const auto known = sent_.find(key);
      known != sent_.end() && (pool == nullptr || pool->node() != known->second.node)) {
    const std::string& node = known->second.node;
    if (known->second.pool) context_.inputs.emplace_back(PutDevicePool{key, node});
    if (pools_by_node_[node].erase(key); pools_by_node_[node].empty()) pools_by_node_.erase(node);
    sent_.erase(known);
  }
  if (pool == nullptr) return;
  PutDevicePool& sent = sent_.try_emplace(key, PutDevicePool{key, pool->node()}).first->second;
  pools_by_node_[pool->node()].insert(key);
  if (!pool->node().empty() && !nodes_.uses(pool->node())) {
    if (std::exchange(sent.pool, nullptr)) context_.inputs.emplace_back(PutDevicePool{key, pool->node()});
    return;
  }
  auto holds = holds_in(key);
  const bool has_same_holds = holds && sent.holds ? *holds == *sent.holds : holds == sent.holds;
  if (sent.pool == pool->value() && has_same_holds) return;
  if (sent.pool != pool->value() && !pool->problem().empty()) {
    log(Logger::Shim, LogLevel::Warning, "the device pool " + excerpt(key) + " is not used. " + pool->problem());
  }
  sent.pool = pool->value();
  sent.holds = std::move(holds);
  context_.inputs.emplace_back(sent);
}

std::shared_ptr<const std::vector<DeviceHold>> DeviceTracker::holds_in(const std::string& pool) {
  std::vector<DeviceHold> holds = writer_.holds_in(pool);
  for (DeviceHold& hold : holds) hold.pinned = is_pinned(hold.claim);
  return holds.empty() ? nullptr : std::make_shared<const std::vector<DeviceHold>>(std::move(holds));
}

// The controller manager clears a claim when the last pod that reserves it has gone. The core can see to that only for
// pods that it counts on a node.
bool DeviceTracker::is_pinned(const std::string& key) {
  const ResourceClaim& claim = *cache_.claim(key);
  if (!claim.allocation || writer_.is_releasing(key)) return false;
  const std::vector<TrackedPodPtr> placed = users_.placed_users_of(key);
  if (!claim.has_finalizer() || (claim.consumers.empty() && placed.empty())) return true;
  const bool has_other_consumer = std::ranges::any_of(claim.consumers, [&](const Consumer& each) {
    const auto is_it = [&](const TrackedPodPtr& user) { return user->pod->uid == each.uid; };
    return !each.is_pod() || (context_.store.pod(each.uid) && std::ranges::none_of(placed, is_it));
  });
  return has_other_consumer || (placed.empty() && has_outstayed_its_pods(key));
}

// The controller manager may be down, or pass the claim over, and a preemptor must not wait for it for ever.
bool DeviceTracker::has_outstayed_its_pods(const std::string& key) {
  const auto [since, is_new] = unused_since_.try_emplace(key, context_.timers.now());
  if (is_new) context_.timers.after(overdue_after, [this, key] { context_.mark_pools_dirty(key); });
  return since->second + overdue_after <= context_.timers.now();
}

}  // namespace troupe::kube
