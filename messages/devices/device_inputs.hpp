#pragma once

#include <memory>
#include <string>
#include <vector>

// What a shim says about devices. Few files need the devices' own types, so they are only declared here.
namespace troupe {

struct DevicePool;
struct DeviceHold;
struct DeviceClass;

// Adds, updates or removes a pool. A node's pools go with it, and one for an unknown node is ignored.
struct PutDevicePool {
  std::string key;
  std::string node;                        // empty: its devices say which nodes reach them
  std::shared_ptr<const DevicePool> pool;  // null: it is gone. While it is the same object, nothing is matched again
  // What claims hold in it, whoever gave it to them, without admin access. Null for nothing.
  std::shared_ptr<const std::vector<DeviceHold>> holds;
};

struct SetDeviceClasses {
  std::shared_ptr<const std::vector<DeviceClass>> classes;
};

}  // namespace troupe
