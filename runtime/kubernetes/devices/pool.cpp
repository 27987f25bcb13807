#include "runtime/kubernetes/devices/pool.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "messages/devices/device_selector.hpp"
#include "messages/names.hpp"
#include "runtime/kubernetes/objects/change_log.hpp"

namespace troupe::kube {
namespace {

using Slices = std::vector<const ResourceSlice*>;

Slices newest_generation_of(const std::map<std::string, ResourceSlice>& slices) {
  Slices newest;
  for (const auto& [name, slice] : slices) {
    if (!newest.empty() && slice.generation > newest.front()->generation) newest.clear();
    if (newest.empty() || slice.generation == newest.front()->generation) newest.push_back(&slice);
  }
  return newest;
}

// In Kubernetes 1.34 a set of counters serves the devices of its own slice, so two slices may use one name. From 1.35
// it has a slice without devices, and serves the whole pool.
std::string counter_name(const ResourceSlice& slice, const std::string& set, const std::string& counter) {
  const bool is_own = !slice.devices.empty() && slice.counters.contains(set);
  return fmt::format("{}/{}/{}", is_own ? slice.name : "", set, counter);
}

// Returns the name of a set that the pool has twice, or nothing.
std::string add_counters(const ResourceSlice& slice, NamedAmounts& counters) {
  std::string repeated;
  for (const auto& [set, amounts] : slice.counters) {
    for (const auto& [counter, amount] : amounts) {
      if (!counters.emplace(counter_name(slice, set, counter), amount).second) repeated = set;
    }
  }
  return repeated;
}

Device device_in(const ResourceSlice& slice, const SliceDevice& listed, std::span<const PoolTaint> taints) {
  Device device = listed.device;
  for (const auto& [set, amounts] : listed.consumes) {
    for (const auto& [counter, amount] : amounts) device.counters[counter_name(slice, set, counter)] = amount;
  }
  const auto selects = [&](const auto& selector) { return selector->test(device).matches; };
  for (const PoolTaint& each : taints) {
    if ((each.device.empty() || each.device == device.name) && std::ranges::all_of(each.query->selectors, selects))
      device.taints.push_back(each.taint);
  }
  return device;
}

}  // namespace

Pool::Pool(const std::map<std::string, ResourceSlice>& slices, std::span<const PoolTaint> taints,
           bool allows_incomplete) {
  const Slices newest = newest_generation_of(slices);
  const ResourceSlice& first = *newest.front();
  driver_ = first.driver;
  name_ = first.pool;
  node_ = first.node;
  auto pool = std::make_shared<DevicePool>(DevicePool{.key = pool_key(driver_, name_)});
  for (const ResourceSlice* slice : newest) {
    if (slice->node != node_) node_.clear();
    if (!slice->problem.empty()) problem_ = "It has the ResourceSlice " + excerpt(slice->name) + ". " + slice->problem;
    if (const std::string set = add_counters(*slice, pool->counters); !set.empty())
      problem_ = "It has the counter set " + excerpt(set) + " twice";
    for (const SliceDevice& listed : slice->devices) {
      pool->devices.push_back(device_in(*slice, listed, taints));
      pool->goes_last |= !listed.binding.conditions.empty();
      bindings_.push_back(listed.binding);
    }
  }
  for (std::size_t place = 0; place < pool->devices.size(); ++place) {
    Device& device = pool->devices[place];
    if (!places_.emplace(device.name, place).second) problem_ = "It has the device " + excerpt(device.name) + " twice";
    if (!node_.empty()) device.reach = nullptr;
    // The slice with these counters may be one that is missing.
    for (const auto& [counter, amount] : device.counters) pool->counters.emplace(counter, 0);
  }
  pool->whole = problem_.empty() && std::ssize(newest) == first.slices_in_pool;
  pool->usable = pool->whole || (problem_.empty() && allows_incomplete);
  value_ = std::move(pool);
}

const Device* Pool::device(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &value_->devices[found->second];
}

const DeviceBinding* Pool::binding(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &bindings_[found->second];
}

bool Pool::has_room_for(const DeviceHold& wanted, std::span<const DeviceHold> holds) const {
  const Device* found = device(wanted.device);
  if (found == nullptr) return false;
  NamedAmounts used = wanted.share.value_or(NamedAmounts());
  bool is_shared = false;
  for (const DeviceHold& hold : holds) {
    if (hold.device != wanted.device) continue;
    if (!hold.share || !wanted.share) return false;
    for (const auto& [name, amount] : *hold.share) used[name] += amount;
    is_shared = true;
  }
  for (const auto& [name, capacity] : found->capacity) {
    if (used[name] > capacity.amount) return false;
  }
  return is_shared || has_counters_for(*found, holds);
}

bool Pool::has_counters_for(const Device& wanted, std::span<const DeviceHold> holds) const {
  if (wanted.counters.empty()) return true;
  std::set<const Device*> held{&wanted};
  for (const DeviceHold& hold : holds) held.insert(device(hold.device));
  held.erase(nullptr);
  return std::ranges::all_of(wanted.counters, [&](const auto& counter) {
    Nanos left = value_->counters.at(counter.first);
    for (const Device* each : held) {
      if (const Nanos* amount = find_in(each->counters, counter.first)) left -= *amount;
    }
    return left >= 0;
  });
}

}  // namespace troupe::kube
