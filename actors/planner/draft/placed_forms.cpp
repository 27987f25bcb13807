// Which nodes a Draft lets an ask have, and what the ask becomes there.
#include <algorithm>
#include <iterator>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/model/devices/device_filter.hpp"
#include "messages/placed_ask.hpp"

namespace troupe {

NodeFilter Draft::filter_for(const Ask& ask) {
  const ApplicationEntry* gang = gang_with_topology(ask);
  if (gang != nullptr) return filter_within(required_domain(*gang), ask);
  return with_devices(model_.constraints.filter_for(ask), ask);
}

NodeFilter Draft::filter_within(GangDomain domain, const Ask& ask) {
  return with_devices(model_.constraints.filter_within(std::move(domain), ask), ask);
}

NodeFilter Draft::with_devices(NodeFilter filter, const Ask& ask) {
  if (!needs_devices(ask)) return filter;
  DeviceTerms terms{device_limit(ask), device_view_.holders_before};
  if (model_.constraints.devices().has_shared_pools() && !has_quota_set_aside(ask)) terms.kept = kept_devices();
  model_.constraints.check_devices(filter, *ask.traits, std::move(terms), [&](NodeSlot node) {
    return (ask.size() - ask.traits->claims->counted).fits_in(nodes()[node].room.free);
  });
  return filter;
}

// A reservation keeps other asks off its node, but not from the devices of a shared pool that its victims free.
const KeptDevices& Draft::kept_devices() {
  if (kept_devices_) return *kept_devices_;
  const auto kept = std::make_shared<std::vector<DevicePick>>();
  for (const NodeSlot node : nodes().firmly_reserved()) {
    for (const Reservation& each : nodes()[node].room.reservations) {
      if (!each.awaits_victims || !needs_devices(*each.ask)) continue;
      NodeFilter filter = model_.constraints.filter_for(*each.ask);
      model_.constraints.check_devices(filter, *each.ask->traits, {.kept = kept}, [](NodeSlot) { return false; });
      const auto picks = filter.pick_devices(node, {.leaving = true});
      if (!picks) continue;
      std::ranges::copy_if(picks->devices, std::back_inserter(*kept), [this](const DevicePick& pick) {
        return !pick.admin_access && model_.constraints.devices().is_shared(pick.pool);
      });
    }
  }
  return kept_devices_.emplace(kept->empty() ? nullptr : kept);
}

bool Draft::has_quota_set_aside(const Ask& ask) {
  const ApplicationEntry* owner = model_.applications.find(ask.owner);
  return owner != nullptr && application(*owner).has_quota_set_aside(ask);
}

// The least that the needs count as is part of the ask's size, which every step checks against its quotas. So the limit
// only rules out what is beyond that, unless other members of its gang have grown into that quota.
Resources Draft::device_limit(const Ask& ask) {
  const auto supposed = supposed_.find(ask.owner);
  const bool others_grew = supposed != supposed_.end() && supposed->second.any_grew;
  if (!others_grew && !may_count_as_more(*ask.traits)) return {};
  Resources left = device_view_.ceiling;
  if (supposed != supposed_.end()) left.use_up(supposed->second.total);
  left.limit_to(quota_left(ask));
  const Resources& least = ask.traits->claims->counted;
  const DeviceNeeds& needs = *ask.traits->constraints->devices;
  Resources limit;
  for (const auto& most : most_count_of(needs)) {
    const ResourceType type = most.type();
    const std::optional<Amount> quota = left.find(type);
    if (!quota) continue;
    const Amount allowed = std::max<Amount>(*quota - (ask.size()[type] - least[type]), others_grew ? 0 : least[type]);
    if (allowed < most.amount()) limit.set(type, allowed);
  }
  return limit;
}

Resources Draft::quota_left(const Ask& ask) {
  const ApplicationEntry* owner = model_.applications.find(ask.owner);
  if (owner == nullptr) return {};
  ApplicationDraft draft = application(*owner);
  Resources left = draft.quota_left(draft.has_quota_set_aside(ask) ? ask.size() : Resources());
  if (const auto supposed = supposed_.find(ask.owner); supposed != supposed_.end()) left.use_up(supposed->second.total);
  return left;
}

AskPtr Draft::placed_form(const Ask& ask, NodeSlot node, const AssumedGone& gone) {
  if (!needs_devices(ask)) return nullptr;
  auto picks = filter_for(ask).pick_devices(node, gone);
  return picks ? std::make_shared<const Ask>(with_picks(ask, std::move(picks))) : nullptr;
}

AskPtr Draft::as_placed(const AskPtr& ask, NodeSlot node, const AssumedGone& gone) {
  AskPtr placed = placed_form(*ask, node, gone);
  return charged_for(placed ? std::move(placed) : AskPtr(ask), model_.flavors.of(node));
}

}  // namespace troupe
