#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "actors/partition/outgoing_work.hpp"
#include "messages/devices/node_devices.hpp"

namespace troupe {

// Keeps the nodes told of the device classes and of the queries that asks make, and owns the pools that several nodes
// reach.
class DeviceDesk {
 public:
  DeviceDesk(ClusterModel& model, OutgoingWork& outgoing) : model_(model), outgoing_(outgoing) {}

  void take(PutDevicePool input);
  void take(const SetDeviceClasses& input);
  void note_ask(const Ask& ask);
  void note_node(NodeSlot node);
  void forget_node(NodeSlot node) { told_.erase(node); }
  // Sends what has changed. Call it after each round's inputs.
  void flush();

 private:
  void note_query(const DeviceQueryPtr& query);
  void drop_unused_queries();
  void tell(NodeSlot node);

  ClusterModel& model_;
  OutgoingWork& outgoing_;
  std::vector<DeviceClass> classes_;
  QueryList queries_;
  absl::flat_hash_map<std::uint64_t, std::weak_ptr<const DeviceQuery>> in_use_;  // by ID
  std::uint64_t last_number_ = 0;
  std::size_t next_sweep_ = 0;
  std::map<std::string, PoolMatcher> shared_;
  absl::btree_set<NodeSlot> told_;  // the nodes that get each new catalog
  std::shared_ptr<const DeviceCatalog> catalog_ = std::make_shared<const DeviceCatalog>();
  bool changed_ = false;
};

}  // namespace troupe
