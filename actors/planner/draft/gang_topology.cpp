// What a Draft knows of the domains in which gangs have been placed.
#include "actors/planner/draft/draft.hpp"

namespace troupe {

const ApplicationEntry* Draft::gang_with_topology(const Ask& ask) const {
  const ApplicationEntry* owner =
      model_.applications.any_has_topology() ? model_.applications.find(ask.owner) : nullptr;
  if (owner == nullptr || !owner->offer->gang.has_topology || ask.outside_gang) return nullptr;
  const GangOffer* life = owner->offer->gang.life.get();
  const bool is_member = life != nullptr ? life->rules->minimum.counts(ask.task_group) : !ask.task_group.empty();
  return is_member || ask.placeholder ? owner : nullptr;
}

const NodeIndex::Entry* Draft::anchor_of(const ApplicationEntry& gang) const {
  const auto placed = anchors_.find(gang.id);
  const NodeRef& node = placed != anchors_.end() ? placed->second : gang.offer->gang.anchor;
  return node && nodes().has(node) ? &nodes()[node->slot] : nullptr;
}

GangDomain Draft::required_domain(const ApplicationEntry& gang) const {
  const std::string& key = gang.spec->topology;
  const NodeIndex::Entry* anchor = key.empty() ? nullptr : anchor_of(gang);
  const std::string* value = anchor == nullptr ? nullptr : topology_value(*anchor->node, anchor->room.traits, key);
  return value == nullptr ? GangDomain() : GangDomain{{key, *value}};
}

std::vector<GangDomain> Draft::preferred_domains(const ApplicationEntry& gang) const {
  std::vector<GangDomain> domains;
  const NodeIndex::Entry* anchor = anchor_of(gang);
  if (anchor == nullptr) return domains;
  for (const std::string& key : gang.spec->preferred_topology) {
    if (const std::string* value = topology_value(*anchor->node, anchor->room.traits, key))
      domains.emplace_back(required_domain(gang)).emplace_back(key, *value);
  }
  return domains;
}

}  // namespace troupe
