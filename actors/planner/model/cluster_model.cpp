#include "actors/planner/model/cluster_model.hpp"

namespace troupe {

NodeRef ClusterModel::add_node(std::string name, Tags attributes) {
  NodeRef node = nodes.add(std::move(name), std::move(attributes));
  constraints.put_node(node, nullptr);
  return node;
}

bool ClusterModel::match_flavors(const NodeIdentity& node, const NodeTraitsPtr& traits) {
  if (flavors.empty()) return false;
  const bool changed = flavors.put_node(node, traits);
  nodes.set_flavors(node.slot, flavors.set_of(node.slot));
  return changed;
}

bool ClusterModel::update_node(NodeReport& report) {
  const NodeSlot slot = report.node;
  if (const auto& [node, known] = nodes[slot]; known.traits != report.room.traits) {
    constraints.put_node(node, report.room.traits);
  }
  constraints.put_devices(slot, report.room.devices);
  for (AllocationTraits& allocation : report.traits_changes) constraints.put(slot, std::move(allocation));
  allocations.discard(slot);
  return nodes.update(slot, std::move(report.room));
}

void ClusterModel::forget_node(const NodeRef& node) {
  nodes.forget(node);
  flavors.remove_node(node->slot);
  constraints.remove_node(node->slot);
  allocations.remove(node->slot);
}

}  // namespace troupe
