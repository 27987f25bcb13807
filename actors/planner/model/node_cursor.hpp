#pragma once

#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/model/change_log.hpp"
#include "actors/planner/model/node_tree.hpp"

namespace troupe {

// Where a search that is made again and again goes on. The tree cannot skip the nodes that have room but have a taint
// or lack the right devices, so without it every ask would be checked against all of those that come first.
//
// Every node before its place is known to fail, or is in `passed_`, or has changed since the last search.
class NodeCursor {
 public:
  // A node that `accepts` refuses must go on failing until it is in `changes`, or `version` is another. It must not be
  // used after a node has been removed, as its place may rest on that node's name.
  std::optional<NodeSlot> first(const NodeTree& tree, const ChangeLog<NodeSlot>& changes, std::size_t slots,
                                std::uint64_t version, const Resources& size, DomainMask mask,
                                absl::FunctionRef<bool(NodeSlot)> accepts);

 private:
  static constexpr std::size_t max_passed = 32;

  void move_to(double score, NodeSlot node);

  double score_ = lowest_score;
  NodeSlot node_ = 0;
  std::vector<NodeSlot> passed_;
  std::uint64_t position_ = 0;  // in the changes
  std::uint64_t version_ = 0;
};

}  // namespace troupe
