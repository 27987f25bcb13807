#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/claim_users.hpp"
#include "runtime/kubernetes/shim/claim_writer.hpp"
#include "runtime/kubernetes/shim/node_tracker.hpp"

namespace troupe::kube {

// Keeps the core's device classes and pools in step with the store's.
class DeviceTracker {
 public:
  DeviceTracker(Context& context, const NodeTracker& nodes, const ClaimUsers& users, const ClaimWriter& writer)
      : context_(context), nodes_(nodes), users_(users), writer_(writer), cache_(context.store.device_cache()) {}

  void handle_class_change() { classes_changed_ = true; }
  void handle_claim_change(const std::string& key) { unused_since_.erase(key); }
  // Sends the pools of a node anew, after the node was added, removed or replaced.
  void resync_pools_on(const std::string& node);
  // Call it when the node has left the node selector, or come back.
  void mark_pools_on(const std::string& node);
  // Sends what has changed in this step. It comes after the pods, as they decide which holds are pinned.
  void send_changes();

 private:
  void send_classes();
  void send_pool(const std::string& key);
  std::shared_ptr<const std::vector<DeviceHold>> holds_in(const std::string& pool);
  bool is_pinned(const std::string& key);
  bool has_outstayed_its_pods(const std::string& key);

  Context& context_;
  const NodeTracker& nodes_;
  const ClaimUsers& users_;
  const ClaimWriter& writer_;
  DeviceCache& cache_;
  // Also of pools whose node the core lacks, which have no `pool` here.
  absl::flat_hash_map<std::string, PutDevicePool> sent_;
  absl::flat_hash_map<std::string, std::set<std::string>> pools_by_node_;
  absl::flat_hash_map<std::string, Time> unused_since_;  // by claim, while it is reserved only for pods that have ended
  bool classes_changed_ = true;
  bool core_has_classes_ = false;
  bool was_readable_ = false;
};

}  // namespace troupe::kube
