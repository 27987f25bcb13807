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
  Supply,  // no object, but all that decides where an unbound claim can get a volume
};

// An object, whether or not it exists. The key is a pod's UID, and otherwise the name, after any namespace and a slash.
using Subject = std::pair<Kind, std::string>;

// What has changed since it was last asked. It records nothing until somebody begins to ask.
class Changes {
 public:
  void begin_with(std::vector<Subject> subjects) {
    recording_ = true;
    subjects_ = std::move(subjects);
  }
  void note(Kind kind, const std::string& key) {
    if (recording_) subjects_.emplace_back(kind, key);
  }
  std::vector<Subject> take() { return std::exchange(subjects_, {}); }

 private:
  bool recording_ = false;
  std::vector<Subject> subjects_;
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
