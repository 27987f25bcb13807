#include "actors/planner/explain/node_diagnosis.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "actors/planner/model/devices/device_filter.hpp"

namespace troupe {
namespace {

using Code = Reason::Code;
using Entries = std::span<const NodeIndex::Entry>;

double shortfall(const Resources& size, const Resources& room, ResourceType type) {
  return to_double(size[type] - room[type]) / to_double(size[type]);
}

bool is_usable(const NodeIndex::Entry& entry) {
  return entry.node && !(entry.room.traits && entry.room.traits->outside);
}

std::optional<Obstacle> obstacle_on(const NodeIndex::Entry& entry, const Ask& ask, const NodeFilter& filter) {
  const NodeRoom& room = entry.room;
  if (!ask.size().fits_in(room.capacity)) return NodeState::TooSmall;
  if (room.drained && ask.required_node.empty()) return NodeState::Drained;
  const std::optional<NodeRule> rule = filter.first_unmet(entry.node->slot);
  if (rule.value_or(NodeRule::DevicesHeld) == NodeRule::DevicesHeld && !ask.size().fits_in(room.free))
    return NodeState::Full;
  if (rule) return *rule;
  if (!room.open_to(ask) && ask.required_node.empty()) return NodeState::Reserved;
  return std::nullopt;
}

Code code_for(const Obstacle& obstacle) {
  if (obstacle == Obstacle(NodeState::TooSmall)) return Code::NeverFits;
  const bool for_room = obstacle == Obstacle(NodeState::Full) || obstacle == Obstacle(NodeState::Reserved) ||
                        obstacle == Obstacle(NodeRule::DevicesHeld);
  return for_room ? Code::NoRoom : Code::Constraints;
}

// Combines two nodes' codes. The node that passes more checks decides.
Code furthest(Code left, Code right) {
  if (left == Code::NoRoom || right == Code::NoRoom) return Code::NoRoom;
  return left == Code::Constraints ? left : right;
}

// Of the nodes that fail for their size or their room, the one that lacks the least.
class Closest {
 public:
  void consider(const NodeIndex::Entry& entry, const Resources& size, const Resources& room) {
    const ResourceType type = *scarcest_type(size, room);
    const double lack = shortfall(size, room, type);
    if (entry_ != nullptr && lack >= lack_) return;
    entry_ = &entry;
    lack_ = lack;
    gap_ = {type, entry.room.capacity[type], entry.room.capacity[type] - room[type], size[type]};
  }

  void describe(Reason& reason) const {
    if (entry_ == nullptr) return;
    reason.node = entry_->node->name;
    reason.gap = gap_;
  }

 private:
  const NodeIndex::Entry* entry_ = nullptr;
  double lack_ = 0;
  Reason::Gap gap_;
};

Reason count_obstacles(auto&& entries, const Ask& ask, const NodeFilter& filter) {
  Reason reason{Code::NeverFits};
  Closest in_size;
  Closest in_room;
  for (const NodeIndex::Entry& entry : entries) {
    if (!is_usable(entry)) continue;
    const auto obstacle = obstacle_on(entry, ask, filter);
    if (!obstacle) return {Code::Next};
    ++reason.nodes[*obstacle];
    reason.code = furthest(reason.code, code_for(*obstacle));
    if (*obstacle == Obstacle(NodeState::TooSmall)) in_size.consider(entry, ask.size(), entry.room.capacity);
    if (*obstacle == Obstacle(NodeState::Full)) in_room.consider(entry, ask.size(), entry.room.free);
  }
  if (reason.code != Code::Constraints) (reason.code == Code::NoRoom ? in_room : in_size).describe(reason);
  return reason;
}

// For an ask whose choice of nodes the node fails. The order is that of `obstacle_on`.
Obstacle obstacle_if_unselected(const NodeIndex::Entry& entry, const Resources& size, const NodeNeeds& unmet,
                                const ConstraintIndex& constraints) {
  if (!size.fits_in(entry.room.capacity)) return NodeState::TooSmall;
  if (entry.room.drained) return NodeState::Drained;
  return first_unmet(unmet, *constraints[entry.node->slot].traits, entry.node->name).value_or(NodeRule::NodeSelector);
}

Code find_code(const NodeIndex& nodes, const Ask& ask, const NodeFilter& filter) {
  if (nodes.first_with_room(ask.shape, filter)) return Code::Next;
  Code code = Code::NeverFits;
  for (NodeSlot slot = 0; slot < nodes.slot_count() && code != Code::NoRoom; ++slot) {
    const NodeIndex::Entry& entry = nodes[slot];
    if (!entry.node) continue;
    const auto obstacle = obstacle_on(entry, ask, filter);
    code = furthest(code, obstacle ? code_for(*obstacle) : Code::NoRoom);
  }
  return code;
}

}  // namespace

Reason diagnose_nodes(const NodeIndex& nodes, const Ask& ask, const NodeFilter& filter, bool counted) {
  if (const DeviceFilter* devices = filter.devices(); devices != nullptr && devices->error()) {
    return {
        .code = Code::Constraints, .nodes = {{NodeRule::DeviceError, nodes.size()}}, .device_error = *devices->error()};
  }
  if (!ask.required_node.empty()) {
    const NodeIndex::Entry* entry = nodes.find(ask.required_node);
    Reason reason = count_obstacles(Entries(entry, entry == nullptr ? 0U : 1U), ask, filter);
    reason.node = ask.required_node;
    return reason;
  }
  const Resources& largest = nodes.largest_capacity();
  if (const auto type = scarcest_type(ask.size(), largest)) {
    Reason reason{.code = Code::NeverFits, .gap = {{type, largest[*type], 0, ask.size()[*type]}}};
    const std::size_t usable = counted ? std::ranges::count_if(nodes.slots(), is_usable) : nodes.size();
    if (usable > 0) reason.nodes[NodeState::TooSmall] = usable;
    return reason;
  }
  return counted ? count_obstacles(nodes.slots(), ask, filter) : Reason{find_code(nodes, ask, filter)};
}

std::optional<Reason> SelectionDiagnosis::diagnose(const ClusterModel& model, const Ask& ask,
                                                   const NodeFilter& filter) {
  const SelectedNodes* selected = filter.selected();
  const NodeIndex& nodes = model.nodes;
  if (selected == nullptr || filter.devices() != nullptr || !ask.size().fits_in(nodes.largest_capacity()))
    return std::nullopt;
  const NodeNeeds& needs = ask.traits->constraints->node;
  const NodeRule rule = needs.choices[selected->choice].rule;
  if (std::ranges::any_of(std::span(needs.choices).first(selected->choice),
                          [&](const NodeChoice& each) { return each.rule != rule; }))
    return std::nullopt;

  const auto entries =
      std::views::transform(selected->slots, [&](NodeSlot slot) -> const NodeIndex::Entry& { return nodes[slot]; });
  Reason reason = count_obstacles(entries, Ask{.shape = ask.shape}, filter);
  if (reason.code == Code::Next) return reason;

  const NodeNeeds unmet{{{rule}}, needs.tolerations, needs.tolerates_cordon};
  const auto count = [&](auto&& some, int sign, decltype(Reason::nodes)& counts) {
    for (const NodeIndex::Entry& entry : some) {
      if (is_usable(entry)) counts[obstacle_if_unselected(entry, ask.size(), unmet, model.constraints)] += sign;
    }
  };
  const auto [all, is_new] = unselected_.try_emplace(std::pair(ask.size(), unmet));
  if (is_new) count(nodes.slots(), 1, all->second);
  auto others = all->second;
  count(entries, -1, others);
  for (const auto& [obstacle, number] : others) {
    if (number == 0) continue;
    reason.nodes[obstacle] += number;
    reason.code = furthest(reason.code, code_for(obstacle));
  }
  if (reason.code == Code::NeverFits) return std::nullopt;  // the closest node may be any
  return reason.code == Code::NoRoom ? reason : Reason{.code = reason.code, .nodes = std::move(reason.nodes)};
}

std::optional<ResourceType> scarcest_type(const Resources& size, const Resources& room) {
  std::optional<ResourceType> worst;
  for (const auto& wanted : size) {
    const ResourceType type = wanted.type();
    if (wanted.amount() <= 0 || wanted.amount() <= room[type]) continue;
    if (!worst || shortfall(size, room, type) > shortfall(size, room, *worst)) worst = type;
  }
  return worst;
}

}  // namespace troupe
