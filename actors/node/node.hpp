#pragma once

#include <optional>

#include <absl/container/btree_map.h>

#include "actors/node/device_keeper.hpp"
#include "messages/work.hpp"

namespace troupe {

// One node's capacity, devices, allocations and reservations. It refuses a planned placement that does not fit, or
// whose devices are not free.
class Node {
 public:
  explicit Node(NodeRef identity) : identity_(std::move(identity)) {}

  NodeReport apply(NodeWork work);
  // Takes commits that the applications have heard of already, so a refusal is the planner's fault and throws.
  void take_grants(NodeWork work);
  NodeView view() const;
  Occupants occupants() const;

 private:
  void commit(Allocation allocation, NodeReport& report);
  bool has_devices_for(const Ask& ask) const;
  DeviceKeeper& devices();
  void review_devices();
  void set_capacity(const Resources& capacity);
  void check_charge(const AskPtr& ask, NodeReport& report) const;
  void check_charge(const Reservation& reservation, NodeReport& report) const;
  void occupy(Allocation allocation, NodeReport& report);
  void count(const Allocation& allocation, int sign);
  void vacate(AskId ask, NodeReport& report);
  std::vector<AskPtr> everything_held() const;

  NodeRef identity_;
  NodeRoom room_;
  FlavorsPtr flavors_;
  Resources advertised_;
  std::optional<DeviceKeeper> devices_;  // none until it hears of any
  absl::btree_map<AskId, Allocation> allocations_;
};

}  // namespace troupe
