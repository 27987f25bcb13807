#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "messages/devices/device_inputs.hpp"
#include "messages/devices/node_devices.hpp"

namespace troupe {

// A node's devices: its own pools, what it reaches of shared ones, and which devices each query matches.
class DeviceKeeper {
 public:
  void set_catalog(std::shared_ptr<const DeviceCatalog> catalog);
  void put(const PutDevicePool& input);
  // Call it when the node's labels or its advertised capacity change.
  void note_change() { changed_ = true; }

  // Matches what is new. Returns whether `devices` and `capacity` have changed.
  bool catch_up(const std::string& node, const NodeTraitsPtr& traits, const Resources& advertised);
  // Null if the node reaches none.
  const std::shared_ptr<const NodeDevices>& devices() const { return devices_; }
  // What the node advertises, and its devices.
  const Resources& capacity() const { return capacity_; }

  // Whether the picks in its own pools are free beside the listed holds and the picks of `others`.
  bool can_give(const DevicePicks& picks, std::span<const DevicePicks* const> others) const;

 private:
  struct OwnPool {
    PoolMatcher matcher;
    DeviceHolds holds;
  };

  std::vector<NodePool> pools_reached(const std::string& node, const NodeTraits& traits) const;

  std::shared_ptr<const DeviceCatalog> catalog_ = std::make_shared<const DeviceCatalog>();
  std::map<std::string, OwnPool> own_;
  bool changed_ = false;
  std::shared_ptr<const NodeDevices> devices_;
  Resources capacity_;
};

}  // namespace troupe
