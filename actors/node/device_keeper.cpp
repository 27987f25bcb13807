#include "actors/node/device_keeper.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "messages/devices/pool_use.hpp"

namespace troupe {
namespace {

bool are_same_classes(const std::vector<DeviceClass>& left, const std::vector<DeviceClass>& right) {
  return std::ranges::equal(left, right, [](const DeviceClass& one, const DeviceClass& other) {
    return one.query->id == other.query->id && one.types == other.types;
  });
}

Resources without_types_of(const Resources& advertised, const Resources& count) {
  Resources rest;
  for (const auto& each : count) {
    if (advertised[each.type()] == 0) rest.set(each.type(), each.amount());
  }
  return rest;
}

}  // namespace

void DeviceKeeper::set_catalog(std::shared_ptr<const DeviceCatalog> catalog) {
  changed_ |= catalog->shared_pools != catalog_->shared_pools || !are_same_classes(catalog->classes, catalog_->classes);
  catalog_ = std::move(catalog);
}

void DeviceKeeper::put(const PutDevicePool& input) {
  changed_ = true;
  const auto known = own_.find(input.key);
  if (known != own_.end() && &known->second.matcher.matched()->pool() == input.pool.get()) {
    known->second.holds = input.holds;
  } else if (input.pool) {
    own_.insert_or_assign(input.key, OwnPool{PoolMatcher(input.pool), input.holds});
  } else {
    own_.erase(input.key);
  }
}

bool DeviceKeeper::catch_up(const std::string& node, const NodeTraitsPtr& traits, const Resources& advertised) {
  for (auto& [key, pool] : own_) changed_ |= pool.matcher.catch_up(catalog_->queries);
  if (!std::exchange(changed_, false)) return false;
  static const NodeTraits no_traits;
  NodeDevices devices{pools_reached(node, traits ? *traits : no_traits), advertised};
  Resources own;
  for (const NodePool& pool : devices.pools)
    count_devices(pool, catalog_->classes, pool.is_shared() ? devices.shared : own);
  devices.shared = without_types_of(advertised, devices.shared);
  capacity_ = advertised + without_types_of(advertised, own) + devices.shared;
  devices_ = devices.pools.empty() ? nullptr : std::make_shared<const NodeDevices>(std::move(devices));
  return true;
}

std::vector<NodePool> DeviceKeeper::pools_reached(const std::string& node, const NodeTraits& traits) const {
  std::vector<NodePool> pools;
  pools.reserve(own_.size());
  for (const auto& [key, pool] : own_) pools.push_back({pool.matcher.matched(), pool.holds});
  for (const MatchedPoolPtr& shared : catalog_->shared_pools) {
    NodePool pool{shared};
    const NodeChoice* last_reach = nullptr;  // the devices of one slice share theirs
    for (const Device& device : shared->pool().devices) {
      const NodeChoice* reach = device.reach.get();
      pool.reached.push_back(reach == nullptr ||
                             (reach == last_reach ? pool.reached.back() : matches(*reach, traits, node)));
      last_reach = reach;
    }
    if (std::find(pool.reached.begin(), pool.reached.end(), true) != pool.reached.end())
      pools.push_back(std::move(pool));
  }
  std::ranges::sort(pools, {}, [](const NodePool& each) { return std::tie(each.pool().goes_last, each.pool().key); });
  return pools;
}

bool DeviceKeeper::can_give(const DevicePicks& picks, std::span<const DevicePicks* const> others) const {
  for (const auto& [key, pool] : own_) {
    const auto holds_here = [&key = key](const DevicePick& pick) { return pick.pool == key && !pick.admin_access; };
    if (std::ranges::none_of(picks.devices, holds_here)) continue;
    const MatchedPool& matched = *pool.matcher.matched();
    const std::span<const DeviceHold> listed = each_of(pool.holds);
    PoolUse use(matched);
    for (const DeviceHold& hold : listed) use.add(hold);
    for (const DevicePicks* other : others) {
      for (const DevicePick& pick : other->devices) {
        if (holds_here(pick) && std::ranges::find(listed, pick.hold.claim, &DeviceHold::claim) == listed.end())
          use.add(pick.hold);
      }
    }
    for (const DevicePick& pick : picks.devices) {
      if (!holds_here(pick)) continue;
      const std::optional<std::size_t> place = matched.find(pick.hold.device);
      if (!place || !use.has_room_for(*place, pick.hold.share)) return false;
      use.add(*place, pick.hold.share);
    }
  }
  return true;
}

}  // namespace troupe
