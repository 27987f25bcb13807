#include "actors/partition/device_desk.hpp"

#include "messages/placed_ask.hpp"

namespace troupe {

void DeviceDesk::take(PutDevicePool input) {
  if (!input.node.empty()) {
    const NodeIndex::Entry* entry = model_.nodes.find(input.node);
    if (entry == nullptr) return;
    tell(entry->node->slot);
    outgoing_.post(entry->node->slot, to_node::PutPool{std::make_shared<const PutDevicePool>(std::move(input))});
    return;
  }
  model_.constraints.put_shared_pool(input);
  const auto known = shared_.find(input.key);
  if (known != shared_.end() && &known->second.matched()->pool() == input.pool.get()) return;
  changed_ = true;
  if (input.pool) {
    shared_.insert_or_assign(input.key, PoolMatcher(input.pool));
  } else {
    shared_.erase(input.key);
  }
}

void DeviceDesk::take(const SetDeviceClasses& input) {
  classes_ = input.classes ? *input.classes : std::vector<DeviceClass>();
  for (const DeviceClass& each : classes_) note_query(each.query);
  changed_ = true;
}

void DeviceDesk::note_ask(const Ask& ask) {
  if (!needs_devices(ask)) return;
  for (const ClaimNeeds& claim : ask.traits->constraints->devices->claims) {
    for (const DeviceRequest& request : claim.requests) {
      for (const DeviceOption& option : request) note_query(option.query);
    }
  }
}

void DeviceDesk::note_node(NodeSlot node) {
  if (!shared_.empty()) tell(node);
}

void DeviceDesk::note_query(const DeviceQueryPtr& query) {
  if (!in_use_.insert_or_assign(query->id, query).second) return;
  queries_.numbered.emplace_back(++last_number_, *query);
  changed_ = true;
}

void DeviceDesk::drop_unused_queries() {
  absl::erase_if(in_use_, [](const auto& each) { return each.second.expired(); });
  std::erase_if(queries_.numbered, [this](const auto& each) { return !in_use_.contains(each.second.id); });
  next_sweep_ = 2 * in_use_.size() + 64;
}

void DeviceDesk::tell(NodeSlot node) {
  if (told_.insert(node).second) outgoing_.post(node, to_node::SetDeviceCatalog{catalog_});
}

void DeviceDesk::flush() {
  if (!std::exchange(changed_, false)) return;
  if (in_use_.size() >= next_sweep_) drop_unused_queries();
  DeviceCatalog catalog{classes_, queries_};
  Resources shared_capacity;
  for (auto& [key, matcher] : shared_) {
    matcher.catch_up(queries_);
    catalog.shared_pools.push_back(matcher.matched());
    count_devices({matcher.matched()}, classes_, shared_capacity);
  }
  model_.nodes.set_shared_capacity(std::move(shared_capacity));
  catalog_ = std::make_shared<const DeviceCatalog>(std::move(catalog));
  if (!shared_.empty() && told_.size() < model_.nodes.size()) {
    for (const NodeIndex::Entry& entry : model_.nodes.slots()) {
      if (entry.node) told_.insert(entry.node->slot);
    }
  }
  for (const NodeSlot node : told_) outgoing_.post(node, to_node::SetDeviceCatalog{catalog_});
}

}  // namespace troupe
