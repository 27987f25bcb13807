#include "actors/planner/model/constraints/node_filter.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/model/constraints/peer_counter.hpp"
#include "actors/planner/model/devices/device_filter.hpp"

namespace troupe {
namespace {

// With a null domain, in any.
template <class Allocations>
int counted_among(const Allocations& allocations, const PeerCounter& counter, const ConstraintNodes& nodes,
                  Domain domain = nullptr) {
  return static_cast<int>(std::count_if(allocations.begin(), allocations.end(), [&](const IndexedAllocation* each) {
    const Domain own = counter.domain_of(each->node);
    return own != nullptr && (domain == nullptr || own == domain) && counter.counts(*each, nodes[each->node]);
  }));
}

using Volumes = absl::flat_hash_set<std::string_view>;

void add_volumes(std::span<const Attachment> attachments, const AttachLimit& limit, Volumes& volumes) {
  for (const Attachment& each : attachments) {
    if (limit.covers(each)) volumes.insert(each.volume);
  }
}

// The volumes that stay attached. One that only the `gone` allocations use will be detached.
Volumes volumes_on(const ConstraintNode& entry, const AttachLimit& limit, const AssumedGone& gone) {
  Volumes staying;
  Volumes going;
  for (const auto& allocation : entry.allocations)
    add_volumes(allocation->traits->attachments, limit, is_gone(*allocation, gone) ? going : staying);
  for (const std::string& volume : limit.attached) {
    if (!going.contains(volume)) staying.insert(volume);
  }
  return staying;
}

}  // namespace

std::optional<NodeRule> NodeFilter::unmet_node_rule(NodeSlot node) const {
  if (constraints_ == nullptr) return std::nullopt;
  const ConstraintNode& entry = (*nodes_)[node];
  if (!answers_) return troupe::first_unmet(constraints_->node, *entry.traits, entry.node->name);
  NodeAnswer& answer = (*answers_)[node];
  if (!answer.known) answer = {true, troupe::first_unmet(constraints_->node, *entry.traits, entry.node->name)};
  return answer.unmet;
}

std::optional<NodeRule> NodeFilter::judge(NodeSlot node, const AssumedGone& gone) const {
  const ConstraintNode& entry = (*nodes_)[node];
  if (const auto unmet = unmet_node_rule(node)) return unmet;
  const std::optional<NodeRule> device_rule = unmet_device_rule(node, gone);
  if (device_rule && *device_rule < NodeRule::GangDomain) return device_rule;
  if (!is_in_domain(domain_, *entry.node, entry.traits)) return NodeRule::GangDomain;
  if (flavors_ != nullptr && !has_flavor_quota(node, gone)) return NodeRule::Flavor;
  if (constraints_ == nullptr) return std::nullopt;

  Allocations absent;
  if (!constraints_->ports.empty() || (!checks_.empty() && (gone.leaving || !gone.asks.empty()))) {
    for (const auto& allocation : entry.allocations) {
      if (is_gone(*allocation, gone)) {
        absent.push_back(allocation.get());
      } else if (clashes_with(*allocation)) {
        return NodeRule::HostPort;
      }
    }
  }
  if (!attachments_.empty() && exceeded_limit(entry, gone) != nullptr) return NodeRule::AttachLimit;
  if (device_rule) return device_rule;
  for (const Check& check : checks_) {
    if (holds(check, check.counter->domain_of(node), absent)) continue;
    failed_for_peers_ = true;
    return check.counter->rule();
  }
  return std::nullopt;
}

std::optional<NodeRule> NodeFilter::unmet_device_rule(NodeSlot node, AssumedGone gone) const {
  if (devices_are_free_) gone.holders_before = std::numeric_limits<std::uint64_t>::max();
  return devices_ ? devices_->first_unmet(node, gone) : std::nullopt;
}

std::vector<NodeRule> NodeFilter::unmet_among_allocations(NodeSlot node) const {
  std::vector<NodeRule> rules;
  if (constraints_ == nullptr) return rules;
  const ConstraintNode& entry = (*nodes_)[node];
  if (std::any_of(entry.allocations.begin(), entry.allocations.end(),
                  [&](const auto& each) { return clashes_with(*each); })) {
    rules.push_back(NodeRule::HostPort);
  }
  if (exceeded_limit(entry, {}) != nullptr) rules.push_back(NodeRule::AttachLimit);
  if (const auto rule = unmet_device_rule(node, {})) rules.push_back(*rule);
  for (const Check& check : checks_) {
    if (!holds(check, check.counter->domain_of(node), {})) rules.push_back(check.counter->rule());
  }
  return rules;
}

bool NodeFilter::needs_peer_within(std::string_view topology) const {
  return std::any_of(checks_.begin(), checks_.end(), [&](const Check& check) {
    return check.counter->rule() == NodeRule::Affinity && check.counter->query().spread_nodes.topology == topology &&
           !(check.matches_itself && is_first_of_its_group({}));
  });
}

bool NodeFilter::finds_peers(NodeSlot node, std::span<const std::pair<NodeSlot, AskId>> gone) const {
  Allocations absent;
  for (const auto& allocation : (*nodes_)[node].allocations) {
    if (allocation->leaving) absent.push_back(allocation.get());
  }
  for (const auto& [slot, ask] : gone) {
    if (const IndexedAllocation* allocation = (*nodes_)[slot].find(ask)) absent.push_back(allocation);
  }
  return std::ranges::all_of(checks_, [&](const Check& check) {
    return check.counter->rule() != NodeRule::Affinity || holds(check, check.counter->domain_of(node), absent);
  });
}

bool NodeFilter::has_flavor_quota(NodeSlot node, const AssumedGone& gone) const {
  if (!admits_flavors_of(node)) return false;
  const auto picks = flavor_quota_for_devices_ && flavors_->of(node) ? pick_devices(node, gone) : nullptr;
  return !picks || charge_of(picks->counted, flavors_->of(node)).within(*flavor_quota_for_devices_);
}

bool NodeFilter::clashes_with(const IndexedAllocation& allocation) const {
  const std::vector<HostPort>& wanted = constraints_->ports;
  const std::vector<HostPort>& taken = allocation.traits->constraints->ports;
  return std::find_first_of(wanted.begin(), wanted.end(), taken.begin(), taken.end(), clash) != wanted.end();
}

const AttachLimit* NodeFilter::exceeded_limit(const ConstraintNode& entry, const AssumedGone& gone) const {
  for (const AttachLimit& limit : entry.traits->attach_limits) {
    Volumes wanted;
    add_volumes(attachments_, limit, wanted);
    if (wanted.empty()) continue;
    Volumes volumes = volumes_on(entry, limit, gone);
    const std::size_t before = volumes.size();
    volumes.insert(wanted.begin(), wanted.end());
    if (volumes.size() > std::max(before, limit.most)) return &limit;
  }
  return nullptr;
}

// The mask of any one check would be correct. This takes the one that leaves the fewest domains.
DomainMask NodeFilter::mask() const {
  DomainMask fewest = all_domains;
  for (const Check& check : checks_) {
    DomainMask passing = 0;
    bool refuses = false;
    for (const auto& [domain, bit] : check.counter->topology().domain_bits()) {
      const bool passes = holds(check, domain, {});
      passing |= passes ? bit : 0;
      refuses |= !passes;
    }
    if (refuses && std::popcount(passing) < std::popcount(fewest)) fewest = passing;
  }
  failed_for_peers_ |= fewest != all_domains;
  if (fewest != all_domains || flavors_ == nullptr) return fewest;
  DomainMask admitted = 0;
  for (const auto& [set, group] : flavors_->groups()) admitted |= flavor_rule_.admits(set) ? bit_for_flavors(set) : 0;
  return admitted;
}

bool NodeFilter::holds(const Check& check, Domain domain, const Allocations& gone) const {
  const PeerCounter& counter = *check.counter;
  const int peers = domain == nullptr ? 0 : counter.in(domain)-counted_among(gone, counter, *nodes_, domain);
  if (check.spread != nullptr) {
    const int lowest = check.too_few_domains ? 0 : std::min(counter.lowest(), peers);
    return domain != nullptr && peers + (check.matches_itself ? 1 : 0) - lowest <= check.spread->max_skew;
  }
  if (counter.rule() != NodeRule::Affinity) return peers == 0;
  return domain != nullptr && (peers > 0 || (check.matches_itself && is_first_of_its_group(gone)));
}

// Asks that must all be near each other could not start if the first had to find a peer.
bool NodeFilter::is_first_of_its_group(const Allocations& gone) const {
  return std::all_of(checks_.begin(), checks_.end(), [&](const Check& check) {
    return check.counter->rule() != NodeRule::Affinity ||
           check.counter->total() == counted_among(gone, *check.counter, *nodes_);
  });
}

bool NodeFilter::is_in_the_way(NodeSlot node, AskId other, NodeRule rule, const AssumedGone& gone) const {
  const ConstraintNode& entry = (*nodes_)[node];
  const IndexedAllocation* allocation = entry.find(other);
  if (allocation == nullptr || rule == NodeRule::Affinity || rule == NodeRule::DeviceQuota) return false;
  if (rule == NodeRule::HostPort) return clashes_with(*allocation);
  if (rule == NodeRule::DevicesHeld)
    return std::ranges::count(devices_->holders_in_the_way(node, gone), allocation) > 0;
  if (rule == NodeRule::AttachLimit) {
    const AttachLimit* limit = exceeded_limit(entry, gone);
    const std::vector<Attachment>& taken = allocation->traits->attachments;
    return limit != nullptr && std::any_of(taken.begin(), taken.end(), [&](const Attachment& each) {
             return limit->covers(each) &&
                    std::find(attachments_.begin(), attachments_.end(), each) == attachments_.end();
           });
  }
  return std::any_of(checks_.begin(), checks_.end(), [&](const Check& check) {
    return check.counter->rule() == rule && !holds(check, check.counter->domain_of(node), {}) &&
           check.counter->counts(*allocation, entry);
  });
}

// Kinds are counted up from 1, so the top bit is free.
NodeFilter NodeFilter::with_devices_free() const {
  NodeFilter filter = *this;
  filter.devices_are_free_ = true;
  if (devices_) filter.kind_ |= std::uint64_t{1} << 63U;
  return filter;
}

std::shared_ptr<const DevicePicks> NodeFilter::pick_devices(NodeSlot node, const AssumedGone& gone) const {
  std::optional<DevicePicks> picks = devices_ ? devices_->pick(node, gone) : std::nullopt;
  return picks ? std::make_shared<const DevicePicks>(std::move(*picks)) : nullptr;
}

std::uint64_t NodeFilter::peer_changes() const {
  std::uint64_t changes = devices_ && devices_->error() ? 1 : 0;
  for (const Check& check : checks_) changes += (check.counter->id() << 32U) + check.counter->changes();
  return changes;
}

void NodeFilter::await() const {
  if (!failed_for_peers_) return;
  for (const Check& check : checks_) check.counter->await();
}

}  // namespace troupe
