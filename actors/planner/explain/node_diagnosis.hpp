#pragma once

#include "actors/planner/model/cluster_model.hpp"
#include "messages/reasons.hpp"

namespace troupe {

// Why no node takes an ask that its quotas allow; Code::Next if one would. With `counted` it visits every node, to
// count the obstacles and find the node that comes closest.
Reason diagnose_nodes(const NodeIndex& nodes, const Ask& ask, const NodeFilter& filter, bool counted);

// Counts the obstacles for asks that select a few nodes. What rules out all the other nodes is the same for many such
// asks, so it is counted once. It is valid until the model changes.
class SelectionDiagnosis {
 public:
  // As `diagnose_nodes` with `counted`. None unless the filter, which is the ask's, selects few nodes and that explains
  // the rest.
  std::optional<Reason> diagnose(const ClusterModel& model, const Ask& ask, const NodeFilter& filter);
  // How often it has visited every node.
  std::size_t scans() const { return unselected_.size(); }

 private:
  // By size, and by needs with a choice that no node meets.
  absl::flat_hash_map<std::pair<Resources, NodeNeeds>, decltype(Reason::nodes)> unselected_;
};

// The type in which `size` is the furthest from fitting in `room`, relative to its amount. None if it fits.
std::optional<ResourceType> scarcest_type(const Resources& size, const Resources& room);

}  // namespace troupe
