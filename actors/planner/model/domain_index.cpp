#include "actors/planner/model/domain_index.hpp"

namespace troupe {
namespace {

template <class Item>
std::uint32_t take_unused(std::vector<Item>& items, std::vector<std::uint32_t>& unused) {
  if (unused.empty()) {
    items.emplace_back();
    return static_cast<std::uint32_t>(items.size() - 1);
  }
  const std::uint32_t index = unused.back();
  unused.pop_back();
  return index;
}

}  // namespace

void DomainIndex::update(NodeSlot slot, const NodeRef& node, const NodeRoom& room, std::optional<double> score) {
  if (!is_assigned(slot, node, room.traits)) assign(slot, node, room.traits, domain_of(node, room.traits));
  list(slot, room, score);
}

bool DomainIndex::is_assigned(NodeSlot slot, const NodeRef& node, const NodeTraitsPtr& traits) const {
  return slot < nodes_.size() && nodes_[slot].node == node && nodes_[slot].traits == traits;
}

void DomainIndex::assign(NodeSlot slot, const NodeRef& node, const NodeTraitsPtr& traits,
                         std::optional<GangDomain> domain) {
  if (slot >= nodes_.size()) nodes_.resize(slot + 1);
  Listed& listed = nodes_[slot];
  unlist(listed);
  leave(listed);
  listed = {node, traits};
  if (domain) join(slot, listed, std::move(*domain));
}

void DomainIndex::list(NodeSlot slot, const NodeRoom& room, std::optional<double> score) {
  Listed& listed = nodes_[slot];
  if (!listed.group) return;
  unlist(listed);
  Group& group = groups_[*listed.group];
  listed.free = room.reservations.empty() ? room.free.positive() : Resources();
  group.free += listed.free;
  if (score) group.open.insert(listed.place, *score, room.free, all_domains);
}

const DomainIndex::Group* DomainIndex::find(const GangDomain& domain) const {
  const auto found = by_domain_.find(domain);
  return found == by_domain_.end() ? nullptr : &groups_[found->second];
}

std::optional<GangDomain> DomainIndex::domain_of(const NodeRef& node, const NodeTraitsPtr& traits) const {
  if (!node) return std::nullopt;
  GangDomain domain;
  for (const std::string& key : keys_) {
    const std::string* value = topology_value(*node, traits, key);
    if (value == nullptr) return std::nullopt;
    domain.emplace_back(key, *value);
  }
  return domain;
}

void DomainIndex::unlist(Listed& listed) {
  if (!listed.group) return;
  groups_[*listed.group].open.erase(listed.place);
  groups_[*listed.group].free -= std::exchange(listed.free, {});
}

void DomainIndex::join(NodeSlot slot, Listed& listed, GangDomain domain) {
  const auto [known, is_new] = by_domain_.try_emplace(domain);
  if (is_new) {
    known->second = take_unused(groups_, unused_groups_);
    groups_[known->second].domain = std::move(domain);
  }
  Group& group = groups_[known->second];
  listed.group = known->second;
  listed.place = take_unused(group.slots, group.unused_places);
  group.slots[listed.place] = slot;
  group.open.set_name(listed.place, listed.node->name);
}

void DomainIndex::leave(Listed& listed) {
  if (!listed.group) return;
  Group& group = groups_[*listed.group];
  group.unused_places.push_back(listed.place);
  if (group.unused_places.size() < group.slots.size()) return;
  by_domain_.erase(group.domain);
  group = {};
  unused_groups_.push_back(*listed.group);
}

}  // namespace troupe
