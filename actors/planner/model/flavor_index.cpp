#include "actors/planner/model/flavor_index.hpp"

#include "actors/planner/model/constraints/gang_domain.hpp"

namespace troupe {

bool FlavorIndex::configure(const std::vector<Flavor>& flavors) {
  if (flavors == flavors_) return false;
  flavors_ = flavors;
  ++version_;
  meanings_.clear();
  groups_.clear();
  nodes_.clear();
  for (std::size_t index = 0; index < flavors_.size(); ++index) {
    for (const auto& [plain, flavored] : flavors_[index].types) meanings_[flavored] = {plain, FlavorSet{1} << index};
  }
  return true;
}

bool FlavorIndex::put_node(const NodeIdentity& node, const NodeTraitsPtr& traits) {
  FlavorSet set = 0;
  for (std::size_t index = 0; index < flavors_.size(); ++index) {
    if (is_in_domain(flavors_[index].node_selector, node, traits)) set |= FlavorSet{1} << index;
  }
  const FlavorSet before = set_of(node.slot);
  Group& group = groups_[set];
  if (group.nodes++ == 0) group.flavors = combine(set);
  remove_node(node.slot);
  if (node.slot >= nodes_.size()) nodes_.resize(node.slot + 1);
  nodes_[node.slot] = {true, set, group.flavors};
  return set != before;
}

void FlavorIndex::remove_node(NodeSlot slot) {
  if (slot >= nodes_.size() || !nodes_[slot].known) return;
  const auto group = groups_.find(std::exchange(nodes_[slot], {}).set);
  if (--group->second.nodes == 0) groups_.erase(group);
}

const FlavorsPtr& FlavorIndex::of(NodeSlot slot) const {
  static const FlavorsPtr none;
  return slot < nodes_.size() ? nodes_[slot].flavors : none;
}

FlavorsPtr FlavorIndex::combine(FlavorSet set) const {
  if (set == 0) return nullptr;
  Flavors combined{set};
  for (std::size_t index = 0; index < flavors_.size(); ++index) {
    if ((set >> index & 1U) == 0) continue;
    const std::vector<FlavoredType>& types = flavors_[index].types;
    combined.types.insert(combined.types.end(), types.begin(), types.end());
  }
  return std::make_shared<const Flavors>(std::move(combined));
}

const FlavorIndex::Meaning* FlavorIndex::meaning_of(ResourceType type) const {
  if (empty()) return nullptr;
  const auto found = meanings_.find(type);
  return found == meanings_.end() ? nullptr : &found->second;
}

FlavorSet FlavorIndex::named_in(const Resources& quota, const Resources& size) const {
  FlavorSet named = 0;
  for (const auto& entry : quota) {
    const Meaning* meaning = meaning_of(entry.type());
    if (meaning != nullptr && size[meaning->plain] > 0) named |= meaning->flavor;
  }
  return named;
}

Resources FlavorIndex::part_of(const Resources& charge, bool flavored) const {
  Resources part;
  for (const auto& entry : charge) {
    if ((meaning_of(entry.type()) != nullptr) == flavored) part.set(entry.type(), entry.amount());
  }
  return part;
}

}  // namespace troupe
