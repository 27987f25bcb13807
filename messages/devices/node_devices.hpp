#pragma once

#include <memory>
#include <span>
#include <vector>

#include "messages/devices/matched_pool.hpp"

namespace troupe {

// The holds that a shim has listed in a pool. Null for none.
using DeviceHolds = std::shared_ptr<const std::vector<DeviceHold>>;

inline std::span<const DeviceHold> each_of(const DeviceHolds& holds) {
  return holds ? std::span(*holds) : std::span<const DeviceHold>();
}

// What the partition tells every node that has or may reach devices.
struct DeviceCatalog {
  std::vector<DeviceClass> classes;
  QueryList queries;  // of the classes, and of the asks
  std::vector<MatchedPoolPtr> shared_pools;
};

// A pool in which a node reaches at least one device.
struct NodePool {
  MatchedPoolPtr matched;
  DeviceHolds holds;          // null in a shared pool, whose holds the partition keeps
  std::vector<bool> reached;  // by device, in a shared pool; empty in the node's own

  const DevicePool& pool() const { return matched->pool(); }
  bool is_shared() const { return !reached.empty(); }
  bool reaches(std::size_t place) const { return reached.empty() || reached[place]; }
};

// What a node reports of its devices.
struct NodeDevices {
  std::vector<NodePool> pools;  // in the order in which they are tried
  Resources advertised;         // its capacity without its devices
  Resources shared;             // the part of its capacity that is in shared pools
};

// Adds the pool's devices to `count`, under the types of their classes. A device on which a class's selector fails is
// counted, so that an ask comes far enough to learn of that.
void count_devices(const NodePool& pool, std::span<const DeviceClass> classes, Resources& count);

}  // namespace troupe
