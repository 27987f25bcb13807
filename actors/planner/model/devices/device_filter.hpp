#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/model/devices/device_index.hpp"
#include "actors/planner/model/devices/device_picker.hpp"

namespace troupe {

// Whether the needs can count as more than `DeviceClaims::counted`, by the options and the node that they get.
bool may_count_as_more(const Traits& traits);

// The part of a NodeFilter that checks devices. It is valid until the next decision.
class DeviceFilter {
 public:
  // The traits must have device needs.
  DeviceFilter(const Traits& traits, const DeviceIndex& index, const ConstraintNodes& nodes, DeviceTerms terms);

  const DeviceNeeds& needs() const { return *needs_; }
  // Those of its claims that have no devices yet.
  std::span<const WantedClaim> wanted() const { return wanted_; }

  // Tries the nodes on which one of its queries fails and that `is_tried` takes. If a search there meets the failure,
  // no node passes.
  void look_for_errors(absl::FunctionRef<bool(NodeSlot)> is_tried);
  const std::shared_ptr<const std::string>& error() const { return error_; }

  // ClaimReach, DeviceError, NoDevices, DevicesHeld or DeviceQuota.
  std::optional<NodeRule> first_unmet(NodeSlot node, const AssumedGone& gone) const;
  std::optional<DevicePicks> pick(NodeSlot node, const AssumedGone& gone) const;
  // The allocations, on any node, that hold a device which it could use on this one, or that shares counters with such.
  std::vector<const IndexedAllocation*> holders_in_the_way(NodeSlot node, const AssumedGone& gone) const;

  // Adds what, beside its needs, decides its answers.
  void describe(std::vector<std::uint64_t>& parts) const;

 private:
  // With no `gone`, every device counts as free.
  Picking search(NodeSlot node, const AssumedGone* gone, const Resources& limit, bool names_devices = false) const;
  void add_holds(const ConstraintNode& node, AssumedGone gone, PoolStock& stock) const;
  bool reaches_given_devices(const ConstraintNode& node) const;
  // Whether an option matches the device, or with no place, any device of the pool.
  bool could_use(const NodePool& pool, std::optional<std::size_t> place) const;

  const DeviceIndex* index_;
  const ConstraintNodes* nodes_;
  const DeviceNeeds* needs_;
  DeviceTerms terms_;
  absl::InlinedVector<WantedClaim, 2> wanted_;
  std::vector<const DevicePick*> given_;  // for those of its claims that another allocation has got devices for
  std::shared_ptr<const std::string> error_;
};

}  // namespace troupe
