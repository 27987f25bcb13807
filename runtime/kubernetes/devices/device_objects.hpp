#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/devices/device.hpp"

// The objects that say which devices there are.
namespace troupe::kube {

// A DeviceClass, as it was written.
struct ClassSpec {
  std::string name;
  Time created{};
  std::vector<std::string> selectors;
  std::vector<std::string> config;  // the JSON of each `opaque`
  std::string extended_resource;
  std::string problem;  // a sentence, if a part of it cannot be read

  bool operator==(const ClassSpec&) const = default;
};

// What an allocation has to say about a device, besides its name.
struct DeviceBinding {
  bool to_node = false;   // it is bound to the node that it is allocated for
  std::string node_term;  // otherwise the JSON of the term that selects its nodes; empty for all
  std::vector<std::string> conditions;
  std::vector<std::string> failure_conditions;
};

// Counters, by the name of their set.
using CounterSets = std::map<std::string, NamedAmounts>;

struct SliceDevice {
  Device device;  // without counters, and with a reach unless every node has it
  CounterSets consumes;
  DeviceBinding binding;
};

inline std::string pool_key(const std::string& driver, const std::string& pool) { return driver + '/' + pool; }

struct ResourceSlice {
  std::string name;
  std::string driver;
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slices_in_pool = 0;
  std::string node;  // empty unless all its devices are on this one
  std::vector<SliceDevice> devices;
  CounterSets counters;
  std::string problem;  // a sentence, if a part of it cannot be read
};

// A DeviceTaintRule. An empty name stands for any.
struct TaintRule {
  std::string name;
  std::optional<Taint> taint;  // none if it keeps nothing out, or selects no device
  std::string driver;
  std::string pool;
  std::string device;
  // Only Kubernetes 1.34 has these two.
  std::string device_class;
  std::vector<std::string> selectors;

  bool operator==(const TaintRule&) const = default;
};

}  // namespace troupe::kube
