#include "messages/constraints.hpp"

#include <algorithm>
#include <array>

namespace troupe {

std::string_view name_of(NodeCondition condition) {
  constexpr auto names =
      std::to_array<std::string_view>({"unreachable", "not-ready", "being-removed", "cordoned", "under-pressure"});
  return names.at(static_cast<std::size_t>(condition));
}

bool matches(const PeerTerm& term, const Traits& peer) {
  const bool in_scope = std::find(term.scopes.begin(), term.scopes.end(), peer.scope) != term.scopes.end() ||
                        (term.scope_labels && matches(*term.scope_labels, peer.scope_labels));
  return in_scope && matches(term.labels, peer.labels);
}

bool matches(const NodeChoice& choice, const NodeTraits& node, const std::string& name) {
  return std::any_of(choice.any_of.begin(), choice.any_of.end(),
                     [&](const Selector& selector) { return matches(selector, node.labels, name); });
}

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::any_of(tolerations.begin(), tolerations.end(), [&](const Toleration& each) {
    return (each.effect.empty() || each.effect == taint.effect) && (each.key.empty() || each.key == taint.key) &&
           (!each.value || *each.value == taint.value);
  });
}

bool clash(const HostPort& left, const HostPort& right) {
  return left.number == right.number && left.protocol == right.protocol &&
         (left.address.empty() || right.address.empty() || left.address == right.address);
}

std::optional<NodeRule> first_unmet(const NodeNeeds& needs, const NodeTraits& node, const std::string& name) {
  if (node.outside) return NodeRule::NodeSelector;
  if (node.cordoned && !needs.tolerates_cordon) return NodeRule::Cordon;
  for (const Taint& taint : node.taints) {
    if (!tolerates(needs.tolerations, taint)) return NodeRule::Taint;
  }
  for (const NodeChoice& choice : needs.choices) {
    if (!matches(choice, node, name)) return choice.rule;
  }
  return std::nullopt;
}

}  // namespace troupe
