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
  if (slot >= nodes_.size()) nodes_.resize(slot + 1);
  Listed& listed = nodes_[slot];
  if (listed.group) {
    groups_[*listed.group].open.erase(listed.place);
    groups_[*listed.group].free -= listed.free;
  }
  if (listed.node != node || listed.traits != room.traits) {
    leave(listed);
    listed = {node, room.traits};
    if (node) join(slot, listed);
  }
  if (!listed.group) return;
  Group& group = groups_[*listed.group];
  listed.free = room.reservations.empty() ? room.free.positive() : Resources();
  group.free += listed.free;
  if (score) group.open.insert(listed.place, *score, room.free, all_domains);
}

const DomainIndex::Group* DomainIndex::find(const GangDomain& domain) const {
  const auto found = by_domain_.find(domain);
  return found == by_domain_.end() ? nullptr : &groups_[found->second];
}

void DomainIndex::join(NodeSlot slot, Listed& listed) {
  GangDomain domain;
  for (const std::string& key : keys_) {
    const std::string* value = topology_value(*listed.node, listed.traits, key);
    if (value == nullptr) return;
    domain.emplace_back(key, *value);
  }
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
