#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "messages/fleet_work.hpp"

namespace troupe {

// Sorts a partition's changes by node, and gathers the nodes' reports.
class Fleet {
 public:
  // One batch for each node concerned, with its events in their order.
  std::vector<NodeWork> sort(std::vector<NodeDecision> changes);

  void await(std::size_t reports);
  void take(NodeReport report) { report_.nodes.push_back(std::move(report)); }
  bool answered() const { return report_.nodes.size() == awaited_; }
  FleetReport finish() { return std::exchange(report_, {}); }

 private:
  std::vector<std::uint32_t> places_;  // by slot, during `sort`: the index of its batch plus 1, or 0
  std::size_t awaited_ = 0;
  FleetReport report_;
};

}  // namespace troupe
