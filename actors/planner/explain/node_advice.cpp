#include "actors/planner/explain/node_advice.hpp"

#include <algorithm>
#include <tuple>

#include "actors/planner/steps/tied_asks.hpp"

namespace troupe {
namespace {

void add_unmet_needs(const NodeNeeds& needs, const NodeTraits& node, NodeAdvice& advice) {
  if (node.cordoned && !needs.tolerates_cordon) advice.rules.push_back(NodeRule::Cordon);
  for (const Taint& taint : node.taints) {
    if (tolerates(needs.tolerations, taint)) continue;
    if (!taint.condition) {
      advice.rules.push_back(NodeRule::Taint);
    } else if (taint.condition == NodeCondition::Cordoned) {
      advice.rules.push_back(NodeRule::Cordon);
    } else {
      advice.condition = std::min(*taint.condition, advice.condition.value_or(*taint.condition));
    }
  }
  for (const NodeChoice& choice : needs.choices) {
    if (!matches(choice, node, advice.node)) advice.rules.push_back(choice.rule);
  }
}

// The changes that this node needs. None if it lacks a resource type altogether, or is reserved for another ask.
std::optional<NodeAdvice> changes_on(const NodeIndex::Entry& entry, const Ask& ask, const NodeFilter& filter) {
  static const NodeTraits no_traits;
  const NodeRoom& room = entry.room;
  const bool is_required = !ask.required_node.empty();
  if (!is_required && !room.reservations.empty() && room.reservations.front().ask->id != ask.id) return std::nullopt;
  NodeAdvice advice{.node = entry.node->name, .drained = room.drained && !is_required};
  for (const auto& wanted : ask.size()) {
    if (wanted.amount() <= 0) continue;
    const ResourceType type = wanted.type();
    const Amount possible = std::min(wanted.amount(), room.capacity[type]);
    if (possible <= 0) return std::nullopt;
    if (possible < wanted.amount()) advice.at_most.set(type, possible);
    if (possible > room.free[type]) advice.to_free.set(type, possible - room.free[type]);
  }
  advice.rules = filter.unmet_among_allocations(entry.node->slot);
  // Where the count of devices is lacking too, the advice names that already.
  if (filter.devices() != nullptr) {
    if (advice.to_free.overlaps(ask.traits->claims->counted)) std::erase(advice.rules, NodeRule::DevicesHeld);
    if (advice.at_most.overlaps(ask.traits->claims->counted)) std::erase(advice.rules, NodeRule::NoDevices);
  }
  if (!is_in_domain(filter.domain(), *entry.node, room.traits)) advice.rules.push_back(NodeRule::GangDomain);
  if (ask.traits) add_unmet_needs(ask.traits->constraints->node, room.traits ? *room.traits : no_traits, advice);
  std::sort(advice.rules.begin(), advice.rules.end());
  advice.rules.erase(std::unique(advice.rules.begin(), advice.rules.end()), advice.rules.end());
  return advice;
}

// Ranks advice; lower is easier. The last two parts are the shares of the ask that must be given up and freed.
auto effort_of(const NodeAdvice& advice, const Resources& size) {
  const bool is_out_of_reach = std::ranges::binary_search(advice.rules, NodeRule::Volume) ||
                               std::ranges::binary_search(advice.rules, NodeRule::ClaimReach) ||
                               std::ranges::binary_search(advice.rules, NodeRule::NoDevices) ||
                               std::ranges::binary_search(advice.rules, NodeRule::GangDomain);
  double given_up = 0;
  double freed = 0;
  for (const auto& most : advice.at_most)
    given_up = std::max(given_up, 1 - to_double(most.amount()) / to_double(size[most.type()]));
  for (const auto& lack : advice.to_free)
    freed = std::max(freed, to_double(lack.amount()) / to_double(size[lack.type()]));
  return std::tuple(advice.condition || is_out_of_reach, !advice.at_most.empty(),
                    advice.rules.size() + (advice.drained ? 1 : 0), given_up, freed);
}

// No other node can be made to meet these, as it cannot take another's name.
std::vector<const NodeChoice*> choices_by_name(const Ask& ask, const NodeIndex& nodes) {
  std::vector<const NodeChoice*> choices;
  if (!ask.traits) return choices;
  for (const NodeChoice& choice : ask.traits->constraints->node.choices) {
    if (names_known_nodes(choice, nodes)) choices.push_back(&choice);
  }
  return choices;
}

bool allows(const NodeChoice& choice, const NodeIndex::Entry& entry) {
  return entry.room.traits && matches(choice, *entry.room.traits, entry.node->name);
}

}  // namespace

std::optional<NodeAdvice> advise_on_nodes(const NodeIndex& nodes, const Ask& ask, const NodeFilter& filter) {
  NodeAdvice easiest;
  const std::vector<const NodeChoice*> naming = choices_by_name(ask, nodes);
  for (const NodeIndex::Entry& entry : nodes.slots()) {
    if (!entry.node || (!ask.required_node.empty() && entry.node->name != ask.required_node)) continue;
    if (std::ranges::any_of(naming, [&](const NodeChoice* each) { return !allows(*each, entry); })) continue;
    if (!filter.admits_flavors_of(entry.node->slot)) continue;
    std::optional<NodeAdvice> advice = changes_on(entry, ask, filter);
    if (!advice) continue;
    if (advice->is_ready()) return std::nullopt;
    if (easiest.node.empty() || effort_of(*advice, ask.size()) < effort_of(easiest, ask.size()))
      easiest = std::move(*advice);
  }
  return easiest;
}

}  // namespace troupe
