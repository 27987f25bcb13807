#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/node_hash_map.h>

namespace troupe::kube {

enum class Kind : std::uint8_t {
  Pod,
  Node,
  Namespace,
  PriorityClass,
  DisruptionBudget,
  Claim,
  Volume,
  StorageClass,
  CsiDriver,
  StorageCapacity,
  CsiNode,
  VolumeAttachment,
  PluginsPodGroup,  // of scheduler-plugins
  VolcanoPodGroup,
  PodGroup,  // Kubernetes' own
  Workload,  // its forerunner
  DeviceClass,
  ResourceSlice,
  ResourceClaim,
  DeviceTaintRule,
  Acts,               // the ConfigMap with operators' acts
  AvailableStorage,   // not an object: what unbound claims of a StorageClass can get, or without a name, on which nodes
  NamespaceDefaults,  // nor this: all of a namespace but its labels
  DevicePool,         // nor this: the slices of one pool, and what claims hold in it
};

// Names an object, which need not exist: a pod by its UID, any other by `name` or `namespace/name`.
using ObjectKey = std::pair<Kind, std::string>;

// The keys of the objects that changed since the last take(). Nothing is recorded before begin_with().
class ChangeLog {
 public:
  void begin_with(std::vector<ObjectKey> keys) {
    recording_ = true;
    keys_ = std::move(keys);
  }
  bool is_recording() const { return recording_; }
  void note(Kind kind, const std::string& key) {
    if (recording_) keys_.emplace_back(kind, key);
  }
  std::vector<ObjectKey> take() { return std::exchange(keys_, {}); }

 private:
  bool recording_ = false;
  std::vector<ObjectKey> keys_;
};

template <class Object>
using Table = absl::node_hash_map<std::string, Object>;

// Null if there is none.
template <class Map>
const Map::mapped_type* find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace troupe::kube
