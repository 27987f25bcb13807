#pragma once

#include <absl/container/btree_map.h>

#include "messages/work.hpp"

namespace troupe {

// One node's capacity, allocations and reservations. It refuses a planned placement that does not fit.
class Node {
 public:
  explicit Node(NodeRef identity) : identity_(std::move(identity)) {}

  NodeReport apply(NodeWork work);
  NodeView view() const;
  Occupants occupants() const;

 private:
  void occupy(Allocation allocation, NodeReport& report);
  void count(const Allocation& allocation, int sign);
  void vacate(AskId ask, NodeReport& report);
  std::vector<AskPtr> everything_held() const;

  NodeRef identity_;
  NodeRoom room_;
  absl::btree_map<AskId, Allocation> allocations_;
};

}  // namespace troupe
