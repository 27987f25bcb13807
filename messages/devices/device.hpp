#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/constraints.hpp"

// Devices, such as GPUs, as their drivers describe them.
namespace troupe {

// A quantity, in billionths of its unit.
using Nanos = __int128;

struct Version {
  std::string text;  // a semantic version, such as `1.2.3-rc.1`

  bool operator==(const Version&) const = default;
};

using AttributeValue = std::variant<std::int64_t, bool, std::string, Version>;

struct DeviceCapacity {
  Nanos amount = 0;
  // The rest says how much of it one share takes. A request is rounded up to a valid value, or into the range.
  std::optional<Nanos> by_default;  // none: all of it
  std::vector<Nanos> valid_values;  // ascending
  std::optional<Nanos> min;
  std::optional<Nanos> max;
  std::optional<Nanos> step;

  bool operator==(const DeviceCapacity&) const = default;
};

// Amounts of capacities or counters, by name.
using NamedAmounts = std::map<std::string, Nanos>;

struct Device {
  std::string driver;
  std::string name;  // within its pool
  // By their names as published. One without `domain/` is in the driver's domain.
  std::map<std::string, AttributeValue, std::less<>> attributes;
  std::map<std::string, DeviceCapacity, std::less<>> capacity;
  bool shareable = false;
  NamedAmounts counters;      // what it takes of its pool's counters while it is held
  std::vector<Taint> taints;  // only those that keep requests out
  // In a pool that belongs to no node: the nodes that reach it. Null for all.
  std::shared_ptr<const NodeChoice> reach;

  // For a name such as `gpu.example.com/model`. Null if it has none.
  const AttributeValue* attribute(std::string_view qualified_name) const;
};

struct DevicePool {
  std::string key;              // unique in the cluster
  std::vector<Device> devices;  // in the order in which they are tried
  NamedAmounts counters;
  bool usable = true;      // if not, no request takes its devices
  bool whole = true;       // all its devices are known, so that a request may ask for all
  bool goes_last = false;  // its devices are slow to attach
};

using DevicePoolPtr = std::shared_ptr<const DevicePool>;

// One device, or one share of it, that a claim holds. A claim is what asks get devices through, and asks may share it.
struct DeviceHold {
  std::string claim;
  std::string device;
  std::optional<NamedAmounts> share;  // none: the whole device
  // The claim keeps the device even once the allocations that use the claim have gone.
  bool pinned = false;

  bool operator==(const DeviceHold&) const = default;
};

}  // namespace troupe
