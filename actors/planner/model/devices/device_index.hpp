#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/model/constraints/constraint_node.hpp"
#include "messages/devices/node_devices.hpp"

namespace troupe {

using KeptDevices = std::shared_ptr<const std::vector<DevicePick>>;

// What a plan adds to an ask's needs.
struct DeviceTerms {
  Resources limit;                   // on what its picks may count as
  std::uint64_t holders_before = 0;  // as in AssumedGone, for every check
  KeptDevices kept;                  // in shared pools, for asks that await victims; null for none
};

// Which allocations use which claims, and so who holds each device and what would free it.
//
// A claim holds a device from the moment that it is picked until its last allocation has gone, and also while the shim
// lists the hold.
class DeviceIndex {
 public:
  // Stands for the query of an option that wants all devices, which fails in a pool that is not whole.
  static constexpr std::uint64_t all_devices = ~std::uint64_t{0};

  struct Claim {
    absl::InlinedVector<const IndexedAllocation*, 1> users;
    std::shared_ptr<const DevicePicks> picks;  // those that name its devices; null if the shim gave it its devices
  };

  void add(const IndexedAllocation& allocation);
  void remove(const IndexedAllocation& allocation);
  void add_shared_pool(const std::string& pool, DeviceHolds holds);
  void remove_shared_pool(const std::string& pool);
  void note_node(NodeSlot slot, const NodeDevices* before, const NodeDevices* after);
  // Copies what `add` and `note_node` do not rebuild. Call it before them.
  void take_over(const DeviceIndex& original);

  // Null if no allocation uses it.
  const Claim* find(const std::string& claim) const;
  // Visits the holds in one of the node's pools that would remain without the `gone` allocations.
  void visit_holds(const ConstraintNode& node, const NodePool& pool, const AssumedGone& gone,
                   absl::FunctionRef<void(const DeviceHold&)> visit) const;
  // The nodes with a device on which the query fails. Null if there are none.
  const absl::btree_set<NodeSlot>* nodes_failing(std::uint64_t query) const;
  // Grows whenever a device in a shared pool may have become free.
  std::uint64_t shared_releases() const { return shared_releases_; }
  bool has_shared_pools() const { return !shared_.empty(); }
  bool is_shared(const std::string& pool) const { return shared_.contains(pool); }

 private:
  struct SharedPool {
    DeviceHolds listed;
    absl::flat_hash_set<std::string> picked;  // the claims that have picks in it
  };

  bool outlasts(const DeviceHold& hold, const AssumedGone& gone) const;
  void list_failures(NodeSlot slot, const NodeDevices& devices, bool listed);

  absl::flat_hash_map<std::string, Claim> claims_;
  absl::flat_hash_map<std::string, SharedPool> shared_;
  absl::flat_hash_map<std::uint64_t, absl::btree_set<NodeSlot>> failing_;
  std::uint64_t shared_releases_ = 0;
};

}  // namespace troupe
