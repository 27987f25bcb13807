#include "runtime/rest/node_status.hpp"

#include <set>

#include <fmt/format.h>

namespace troupe {
namespace {

std::optional<NodeCondition> gravest_condition(const NodeTraits& traits) {
  std::optional<NodeCondition> gravest;
  if (traits.cordoned) gravest = NodeCondition::Cordoned;
  for (const Taint& taint : traits.taints) {
    if (taint.condition && (!gravest || *taint.condition < *gravest)) gravest = taint.condition;
  }
  return gravest;
}

std::string taint_keys(const NodeTraits& traits) {
  std::set<std::string_view> keys;
  for (const Taint& taint : traits.taints) keys.insert(taint.key);
  return fmt::format("{}", fmt::join(keys, ","));
}

bool has_pod_slots(const Resources& room) {
  return std::any_of(room.begin(), room.end(),
                     [](const auto& entry) { return entry.amount() > 0 && name_of(entry.type()) == "pods"; });
}

}  // namespace

NodeStatus node_status(const NodeRoom& room) {
  using enum NodeStatus::State;
  // Only the Kubernetes shim gives traits, and each of its pods asks for one of `pods`.
  const NodeTraits* traits = room.traits.get();
  if (traits != nullptr) {
    if (traits->outside) return {Unschedulable, "outside-node-selector"};
    if (const auto condition = gravest_condition(*traits)) return {Unschedulable, std::string(name_of(*condition))};
    if (!has_pod_slots(room.capacity)) return {Unschedulable, "no-pod-capacity"};
  }
  if (room.drained) return {Unschedulable, "drained"};
  if (!room.reservations.empty()) return {Reserved};
  if (traits != nullptr ? !has_pod_slots(room.free) : !room.free.any_positive()) return {Full};
  if (traits != nullptr && !traits->taints.empty()) return {Tainted, taint_keys(*traits)};
  return {Open};
}

void put_node_status(JsonWriter& json, const NodeStatus& status) {
  json.field("state", node_state_names.at(static_cast<std::size_t>(status.state)));
  json.put("cause", status.cause);
}

}  // namespace troupe
