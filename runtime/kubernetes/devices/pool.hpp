#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/devices/device_needs.hpp"
#include "runtime/kubernetes/devices/device_objects.hpp"

namespace troupe::kube {

// A taint for the devices that pass a query.
struct PoolTaint {
  Taint taint;
  std::string device;  // empty: any
  DeviceQueryPtr query;
};

// What the newest generation of a pool's slices comes to.
class Pool {
 public:
  // `slices` is by name, and not empty. An incomplete pool is usable only if `allows_incomplete`.
  Pool(const std::map<std::string, ResourceSlice>& slices, std::span<const PoolTaint> taints, bool allows_incomplete);

  const std::string& driver() const { return driver_; }
  const std::string& name() const { return name_; }
  // Empty unless all its devices are on this node.
  const std::string& node() const { return node_; }
  const DevicePoolPtr& value() const { return value_; }
  // Why it is invalid, as a sentence. Empty if it is not.
  const std::string& problem() const { return problem_; }

  // These two are null if there is no such device.
  const Device* device(std::string_view name) const;
  const DeviceBinding* binding(std::string_view name) const;
  // Whether `wanted` fits beside what is held, by the device itself, its capacities and the pool's counters.
  bool has_room_for(const DeviceHold& wanted, std::span<const DeviceHold> holds) const;

 private:
  bool has_counters_for(const Device& wanted, std::span<const DeviceHold> holds) const;

  std::string driver_;
  std::string name_;
  std::string node_;
  std::string problem_;
  DevicePoolPtr value_;
  std::vector<DeviceBinding> bindings_;  // in the order of the devices
  absl::flat_hash_map<std::string_view, std::size_t> places_;
};

}  // namespace troupe::kube
