#pragma once

#include <memory>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Counts the pods of task groups that are behind scheduling gates. They are in no application yet, but they exist, so
// no placeholder may stand in for them.
class GatedMembers {
 public:
  explicit GatedMembers(Context& context) : context_(context) {}

  // Call it after any change to a pod.
  void update(const TrackedPod& tracked);
  // Those with the namespace and ID of the application's originator.
  Headcount of(const TrackedApplication& app) const;
  // Marks the application dirty whenever its count changes, until `forget` is given its last pod.
  void follow(TrackedApplication& app);
  void forget(const TrackedApplication& app, const Pod& last);

 private:
  using Key = std::pair<std::string, std::string>;

  static Key key_of(const Pod& pod) { return {pod.ns, pod.app_info->application}; }
  void count(const Pod& pod, int sign);

  Context& context_;
  absl::flat_hash_map<std::string, PodPtr> pods_;  // by UID, as they were counted
  absl::flat_hash_map<Key, Headcount> counts_;
  absl::flat_hash_map<Key, std::weak_ptr<TrackedApplication>> followers_;
};

}  // namespace troupe::kube
