#include "actors/planner/model/constraints/label_index.hpp"

#include <algorithm>

namespace troupe {
namespace {

// With more, a search of the node index meets a selected node sooner than the list is sorted.
constexpr std::size_t max_selected_nodes = 256;
constexpr std::size_t min_nodes_for_each_selected = 8;

}  // namespace

void LabelIndex::count(NodeSlot slot, const NodeTraits& traits, int sign) {
  nodes_ += sign;
  for (const auto& [key, value] : traits.labels) {
    const auto nodes = by_label_.try_emplace(hash_of_label(key, value)).first;
    if (sign > 0) {
      nodes->second.insert(slot);
    } else {
      nodes->second.erase(slot);
    }
    if (nodes->second.empty()) by_label_.erase(nodes);
  }
}

std::unique_ptr<const SelectedNodes> LabelIndex::select(const NodeNeeds& needs) const {
  for (std::size_t choice = 0; choice < needs.choices.size(); ++choice) {
    std::optional<Labels> labels = labels_required_by(needs.choices[choice]);
    if (!labels || labels->nodes > std::min(max_selected_nodes, nodes_ / min_nodes_for_each_selected)) continue;
    std::vector<NodeSlot> slots;
    for (const LabelHash label : labels->any_of) {
      if (const auto nodes = by_label_.find(label); nodes != by_label_.end())
        slots.insert(slots.end(), nodes->second.begin(), nodes->second.end());
    }
    std::ranges::sort(slots);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    return std::make_unique<const SelectedNodes>(SelectedNodes{choice, std::move(labels->any_of), std::move(slots)});
  }
  return nullptr;
}

// Of each term, the `In` requirement that the fewest nodes meet. None if a term has no such requirement.
std::optional<LabelIndex::Labels> LabelIndex::labels_required_by(const NodeChoice& choice) const {
  Labels all;
  for (const Selector& term : choice.any_of) {
    std::optional<Labels> rarest;
    for (const Requirement& requirement : term) {
      if (requirement.test != Requirement::Test::In || requirement.of_name) continue;
      if (Labels labels = labels_of(requirement); !rarest || labels.nodes < rarest->nodes) rarest = std::move(labels);
    }
    if (!rarest) return std::nullopt;
    all.any_of.insert(all.any_of.end(), rarest->any_of.begin(), rarest->any_of.end());
    all.nodes += rarest->nodes;
  }
  return all;
}

LabelIndex::Labels LabelIndex::labels_of(const Requirement& requirement) const {
  Labels labels;
  for (const std::string& value : requirement.values) {
    const auto nodes = by_label_.find(labels.any_of.emplace_back(hash_of_label(requirement.key, value)));
    if (nodes != by_label_.end()) labels.nodes += nodes->second.size();
  }
  return labels;
}

}  // namespace troupe
