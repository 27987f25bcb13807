#include "actors/planner/model/devices/device_filter.hpp"

#include <algorithm>

#include <absl/hash/hash.h>

namespace troupe {
namespace {

template <class Accepts>
bool any_option(const ClaimNeeds& claim, const Accepts& accepts) {
  return std::ranges::any_of(claim.requests,
                             [&](const DeviceRequest& request) { return std::ranges::any_of(request, accepts); });
}

template <class Accepts>
bool any_option(std::span<const WantedClaim> claims, const Accepts& accepts) {
  return std::ranges::any_of(claims, [&](const WantedClaim& claim) { return any_option(*claim.needs, accepts); });
}

}  // namespace

bool may_count_as_more(const Traits& traits) {
  return std::ranges::any_of(traits.constraints->devices->claims, [](const ClaimNeeds& claim) {
    return std::ranges::any_of(claim.requests, [](const DeviceRequest& each) { return each.size() > 1; }) ||
           any_option(claim, [](const DeviceOption& each) { return !each.count || each.unless_advertised; });
  });
}

DeviceFilter::DeviceFilter(const Traits& traits, const DeviceIndex& index, const ConstraintNodes& nodes,
                           DeviceTerms terms)
    : index_(&index), nodes_(&nodes), needs_(traits.constraints->devices.get()), terms_(std::move(terms)) {
  const std::vector<ClaimNeeds>& claims = needs_->claims;
  for (std::size_t place = 0; place < claims.size(); ++place) {
    const std::string& id = traits.claims->ids.at(place);
    const DeviceIndex::Claim* known = index.find(id);
    if (known == nullptr || !known->picks) {
      wanted_.push_back({&claims[place], &id});
      continue;
    }
    for (const DevicePick& pick : known->picks->devices) {
      if (pick.hold.claim == id) given_.push_back(&pick);
    }
  }
}

void DeviceFilter::look_for_errors(absl::FunctionRef<bool(NodeSlot)> is_tried) {
  const auto meets_error = [&](std::uint64_t query) {
    const absl::btree_set<NodeSlot>* nodes = index_->nodes_failing(query);
    return nodes != nullptr && std::any_of(nodes->begin(), nodes->end(), [&](NodeSlot node) {
             const AssumedGone none;
             if (is_tried(node)) error_ = search(node, &none, {}).error;
             return error_ != nullptr;
           });
  };
  any_option(wanted_, [&](const DeviceOption& option) {
    return meets_error(option.query->id) || (!option.count && meets_error(DeviceIndex::all_devices));
  });
}

std::optional<NodeRule> DeviceFilter::first_unmet(NodeSlot node, const AssumedGone& gone) const {
  if (!reaches_given_devices((*nodes_)[node])) return NodeRule::ClaimReach;
  if (error_) return NodeRule::DeviceError;
  const Picking picking = search(node, &gone, terms_.limit);
  if (picking.picks) return std::nullopt;
  if (picking.error) return NodeRule::DeviceError;
  if (search(node, nullptr, terms_.limit).picks) return NodeRule::DevicesHeld;
  return !terms_.limit.empty() && search(node, nullptr, {}).picks ? NodeRule::DeviceQuota : NodeRule::NoDevices;
}

std::optional<DevicePicks> DeviceFilter::pick(NodeSlot node, const AssumedGone& gone) const {
  return reaches_given_devices((*nodes_)[node]) ? search(node, &gone, terms_.limit, true).picks : std::nullopt;
}

Picking DeviceFilter::search(NodeSlot node, const AssumedGone* gone, const Resources& limit, bool names_devices) const {
  const ConstraintNode& entry = (*nodes_)[node];
  absl::InlinedVector<PoolStock, 2> stock;
  for (const NodePool& pool : entry.devices ? std::span(entry.devices->pools) : std::span<const NodePool>()) {
    if (pool.pool().whole && !could_use(pool, std::nullopt)) continue;
    stock.push_back({&pool, PoolUse(*pool.matched)});
    if (gone != nullptr) add_holds(entry, *gone, stock.back());
  }
  return pick_devices({wanted_, entry.devices ? &entry.devices->advertised : nullptr, limit, names_devices}, stock);
}

void DeviceFilter::add_holds(const ConstraintNode& node, AssumedGone gone, PoolStock& stock) const {
  gone.holders_before = std::max(gone.holders_before, terms_.holders_before);
  index_->visit_holds(node, *stock.pool, gone, [&](const DeviceHold& hold) { stock.use.add(hold); });
  if (!terms_.kept || gone.holders_before > 0) return;
  for (const DevicePick& pick : *terms_.kept) {
    // An ask that has been placed since holds its devices by itself.
    if (pick.pool == stock.pool->pool().key && index_->find(pick.hold.claim) == nullptr) stock.use.add(pick.hold);
  }
}

bool DeviceFilter::reaches_given_devices(const ConstraintNode& node) const {
  return std::ranges::all_of(given_, [&](const DevicePick* pick) {
    return node.devices && std::ranges::any_of(node.devices->pools, [&](const NodePool& pool) {
             const auto place = pool.pool().key == pick->pool ? pool.matched->find(pick->hold.device) : std::nullopt;
             return place && pool.reaches(*place);
           });
  });
}

bool DeviceFilter::could_use(const NodePool& pool, std::optional<std::size_t> place) const {
  return (!place || pool.reaches(*place)) && any_option(wanted_, [&](const DeviceOption& option) {
           const PoolMatch* match = pool.matched->match_of(*option.query);
           return match != nullptr && (!place || match->verdicts[*place] == DeviceVerdict::Yes);
         });
}

std::vector<const IndexedAllocation*> DeviceFilter::holders_in_the_way(NodeSlot node, const AssumedGone& gone) const {
  std::vector<const IndexedAllocation*> holders;
  const ConstraintNode& entry = (*nodes_)[node];
  for (const NodePool& pool : entry.devices ? std::span(entry.devices->pools) : std::span<const NodePool>()) {
    if (!could_use(pool, std::nullopt)) continue;
    index_->visit_holds(entry, pool, gone, [&](const DeviceHold& hold) {
      const std::optional<std::size_t> place = pool.matched->find(hold.device);
      const DeviceIndex::Claim* claim = index_->find(hold.claim);
      if (hold.pinned || !place || claim == nullptr) return;
      if (could_use(pool, place) || !pool.pool().devices[*place].counters.empty())
        holders.insert(holders.end(), claim->users.begin(), claim->users.end());
    });
  }
  std::ranges::sort(holders, {}, &IndexedAllocation::ask);
  holders.erase(std::unique(holders.begin(), holders.end()), holders.end());
  return holders;
}

void DeviceFilter::describe(std::vector<std::uint64_t>& parts) const {
  parts.push_back(absl::HashOf(error_ != nullptr, terms_.limit, terms_.holders_before));
  for (const DevicePick& pick : terms_.kept ? std::span(*terms_.kept) : std::span<const DevicePick>())
    parts.push_back(absl::HashOf(pick.hold.claim, pick.pool, pick.hold.device));
  for (const DevicePick* pick : given_) parts.push_back(absl::HashOf(pick->option, pick->pool, pick->hold.device));
}

}  // namespace troupe
