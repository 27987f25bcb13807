#include "actors/planner/model/devices/device_index.hpp"

#include <algorithm>

namespace troupe {

void DeviceIndex::add(const IndexedAllocation& allocation) {
  const Traits& traits = *allocation.traits;
  if (!traits.claims) return;
  for (const std::string& id : traits.claims->ids) claims_[id].users.push_back(&allocation);
  if (!traits.picks) return;
  for (const DevicePick& pick : traits.picks->devices) {
    claims_[pick.hold.claim].picks = traits.picks;
    if (const auto shared = shared_.find(pick.pool); shared != shared_.end())
      shared->second.picked.insert(pick.hold.claim);
  }
}

void DeviceIndex::remove(const IndexedAllocation& allocation) {
  if (!allocation.traits->claims) return;
  for (const std::string& id : allocation.traits->claims->ids) {
    const auto known = claims_.find(id);
    Claim& claim = known->second;
    claim.users.erase(std::ranges::find(claim.users, &allocation));
    if (!claim.users.empty()) continue;
    for (const DevicePick& pick : claim.picks ? std::span(claim.picks->devices) : std::span<const DevicePick>()) {
      if (const auto shared = shared_.find(pick.pool); shared != shared_.end())
        shared_releases_ += shared->second.picked.erase(id);
    }
    claims_.erase(known);
  }
}

void DeviceIndex::add_shared_pool(const std::string& pool, DeviceHolds holds) {
  const auto [known, is_new] = shared_.try_emplace(pool);
  const std::span<const DeviceHold> before = each_of(known->second.listed);
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> staying;
  for (const DeviceHold& hold : each_of(holds)) staying.emplace(hold.claim, hold.device);
  if (!std::ranges::all_of(before, [&](const DeviceHold& each) { return staying.contains({each.claim, each.device}); }))
    ++shared_releases_;
  known->second.listed = std::move(holds);
  if (!is_new) return;
  // A pool that has gone and come back may still have picks in it.
  for (const auto& [id, claim] : claims_) {
    if (claim.picks && std::ranges::count(claim.picks->devices, pool, &DevicePick::pool) > 0)
      known->second.picked.insert(id);
  }
}

void DeviceIndex::remove_shared_pool(const std::string& pool) { shared_.erase(pool); }

void DeviceIndex::note_node(NodeSlot slot, const NodeDevices* before, const NodeDevices* after) {
  if (before != nullptr) list_failures(slot, *before, false);
  if (after != nullptr) list_failures(slot, *after, true);
}

void DeviceIndex::list_failures(NodeSlot slot, const NodeDevices& devices, bool listed) {
  const auto list = [&](std::uint64_t query) {
    absl::btree_set<NodeSlot>& nodes = failing_[query];
    if (listed) {
      nodes.insert(slot);
    } else if (nodes.erase(slot); nodes.empty()) {
      failing_.erase(query);
    }
  };
  for (const NodePool& pool : devices.pools) {
    std::ranges::for_each(pool.matched->failing(), list);
    if (!pool.pool().whole) list(all_devices);
  }
}

void DeviceIndex::take_over(const DeviceIndex& original) {
  for (const auto& [key, pool] : original.shared_) shared_[key].listed = pool.listed;
  shared_releases_ = original.shared_releases_;
}

const DeviceIndex::Claim* DeviceIndex::find(const std::string& claim) const {
  const auto found = claims_.find(claim);
  return found == claims_.end() ? nullptr : &found->second;
}

// A hold that no allocation uses any more is about to be cleared, unless it is pinned.
bool DeviceIndex::outlasts(const DeviceHold& hold, const AssumedGone& gone) const {
  const bool looks_ahead = gone.leaving || gone.holders_before > 0;
  if (hold.pinned || (!looks_ahead && gone.asks.empty())) return true;
  const Claim* claim = find(hold.claim);
  if (claim == nullptr) return !looks_ahead;
  return std::ranges::any_of(claim->users, [&](const IndexedAllocation* each) {
    return each->serial >= gone.holders_before && !is_gone(*each, gone);
  });
}

void DeviceIndex::visit_holds(const ConstraintNode& node, const NodePool& pool, const AssumedGone& gone,
                              absl::FunctionRef<void(const DeviceHold&)> visit) const {
  const std::string& key = pool.pool().key;
  const auto shared = pool.is_shared() ? shared_.find(key) : shared_.end();
  absl::flat_hash_set<std::string_view> seen;  // claims
  for (const DeviceHold& hold : each_of(shared == shared_.end() ? pool.holds : shared->second.listed)) {
    seen.insert(hold.claim);
    if (outlasts(hold, gone)) visit(hold);
  }
  const auto visit_picks = [&](const std::string& id) {
    const DevicePicks* picks = claims_.at(id).picks.get();
    if (picks == nullptr || !seen.insert(id).second) return;
    for (const DevicePick& pick : picks->devices) {
      if (!pick.admin_access && pick.hold.claim == id && pick.pool == key && outlasts(pick.hold, gone))
        visit(pick.hold);
    }
  };
  if (shared != shared_.end()) {
    std::ranges::for_each(shared->second.picked, visit_picks);
    return;
  }
  for (const auto& allocation : node.allocations) {
    if (allocation->traits->claims) std::ranges::for_each(allocation->traits->claims->ids, visit_picks);
  }
}

const absl::btree_set<NodeSlot>* DeviceIndex::nodes_failing(std::uint64_t query) const {
  const auto found = failing_.find(query);
  return found == failing_.end() ? nullptr : &found->second;
}

}  // namespace troupe
