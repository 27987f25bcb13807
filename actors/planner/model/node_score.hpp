#pragma once

#include <optional>

#include <absl/functional/function_ref.h>

#include "actors/planner/model/accelerators.hpp"
#include "messages/configuration.hpp"
#include "messages/node.hpp"

namespace troupe {

// The partition's `nodesortpolicy`. It gives each node a score that is the same for every ask, so that the node index
// can keep the nodes in order.
//
// Under `compact` the scores fall into tiers: the nodes without accelerators, and then the others by how many are free.
// An ask compares the first node of each tier, so its cost follows the size of a node and not that of the cluster.
class NodeScorer {
 public:
  struct Node {
    NodeSlot slot = 0;
    const Resources* capacity = nullptr;
    const Resources* free = nullptr;
  };
  // The first node that the ask can use, of those with at least this score.
  using FirstFrom = absl::FunctionRef<std::optional<Node>(double score)>;

  explicit NodeScorer(NodeOrder order = {}) : order_(std::move(order)), accelerators_(order_.accelerators) {}

  const NodeOrder& order() const { return order_; }
  // Lower is better.
  double score(const Resources& capacity, const Resources& free) const;
  // Whether the policy packs the node that has this score, and keeps it for the asks that need its accelerators.
  bool packs(double score) const;
  // The node for an ask of this size, given the first that it can use.
  NodeSlot choose(const Resources& size, const Node& first, FirstFrom first_from) const;

 private:
  double usage(const Resources& capacity, const Resources& free) const;
  double stranded(const Node& node, const Resources& taken) const;
  double newly_stranded(const Node& node, const Resources& size) const;

  NodeOrder order_;
  Accelerators accelerators_;
};

}  // namespace troupe
