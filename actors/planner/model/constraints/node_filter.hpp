#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "actors/planner/model/constraints/gang_domain.hpp"
#include "actors/planner/model/constraints/label_index.hpp"
#include "actors/planner/model/constraints/topology.hpp"
#include "actors/planner/model/flavor_index.hpp"

namespace troupe {

class DeviceFilter;

// Whether a node meets one NodeNeeds, cached at the first check.
struct NodeAnswer {
  bool known = false;
  std::optional<NodeRule> unmet;
};
using NodeAnswers = std::vector<NodeAnswer>;

// Checks nodes against one ask's constraints and the anti-affinity of others. It is valid until the next decision.
class NodeFilter {
 public:
  bool passes(NodeSlot node) const { return !first_unmet(node); }
  std::optional<NodeRule> first_unmet(NodeSlot node, const AssumedGone& gone = {}) const {
    return passes_all() ? std::nullopt : judge(node, gone);
  }
  bool passes_all() const { return constraints_ == nullptr && domain_.empty() && flavors_ == nullptr; }
  // Whether an allocation that comes or goes can change an answer.
  bool depends_on_allocations() const {
    return constraints_ != nullptr &&
           (!checks_.empty() || !constraints_->ports.empty() || !attachments_.empty() || sees_held_devices());
  }
  // Null unless labels keep the ask to a few nodes.
  const SelectedNodes* selected() const { return selected_; }
  bool needs_peers() const { return constraints_ != nullptr && !constraints_->affinity.empty(); }
  // Whether its affinity holds on the node without these allocations, and without those that are leaving there.
  bool finds_peers(NodeSlot node, std::span<const std::pair<NodeSlot, AskId>> gone) const;
  // Only nodes of this domain can pass.
  const GangDomain& domain() const { return domain_; }
  bool admits_flavors_of(NodeSlot node) const {
    return flavors_ == nullptr || flavor_rule_.admits(flavors_->set_of(node));
  }
  // Every rule that the node fails because of the allocations on it or in its domains.
  std::vector<NodeRule> unmet_among_allocations(NodeSlot node) const;
  // Whether it must join a peer that runs already, in a domain of this topology.
  bool needs_peer_within(std::string_view topology) const;
  // Whether the allocation `other` is one of those that make the node fail the rule.
  bool is_in_the_way(NodeSlot node, AskId other, NodeRule rule, const AssumedGone& gone) const;

  // Null if the ask needs no devices.
  const DeviceFilter* devices() const { return devices_.get(); }
  bool sees_held_devices() const { return devices_ && !devices_are_free_; }
  // The same filter, but to it every device is free that can ever be. It says where the ask could run once others
  // have ended.
  NodeFilter with_devices_free() const;
  // Whether devices are all that the node lacks, and those are being released.
  bool awaits_devices(NodeSlot node) const {
    return devices_ && first_unmet(node) == NodeRule::DevicesHeld && !first_unmet(node, {.leaving = true});
  }
  // The devices that the ask would get on the node. Null if it needs none, or cannot have them.
  std::shared_ptr<const DevicePicks> pick_devices(NodeSlot node, const AssumedGone& gone = {}) const;

  // A node can pass only if its mask in node_masks(), or the bit for its flavors, is in this one.
  DomainMask mask() const;
  const NodeMasks* node_masks() const { return node_masks_; }

  // Filters of the same kind give the same answers. While the version is unchanged, a node that failed keeps failing
  // unless the node itself changes.
  std::uint64_t kind() const { return kind_; }
  std::uint64_t version() const { return version_; }
  // Changes when a peer that it checks comes or goes, other than in a trial, and when a device error does.
  std::uint64_t peer_changes() const;
  // Call this when the ask has found no node. If peers were a cause, a change among them will retry the ask.
  void await() const;

 private:
  friend class ConstraintIndex;

  struct Check {
    PeerCounter* counter = nullptr;
    bool matches_itself = false;
    const Spread* spread = nullptr;
    bool too_few_domains = false;
  };
  using Allocations = absl::InlinedVector<const IndexedAllocation*, 2>;

  std::optional<NodeRule> judge(NodeSlot node, const AssumedGone& gone) const;
  std::optional<NodeRule> unmet_node_rule(NodeSlot node) const;
  std::optional<NodeRule> unmet_device_rule(NodeSlot node, AssumedGone gone) const;
  bool has_flavor_quota(NodeSlot node, const AssumedGone& gone) const;
  bool clashes_with(const IndexedAllocation& allocation) const;
  // The limit that the ask's volumes would exceed, if any.
  const AttachLimit* exceeded_limit(const ConstraintNode& entry, const AssumedGone& gone) const;
  bool holds(const Check& check, Domain domain, const Allocations& gone) const;
  bool is_first_of_its_group(const Allocations& gone) const;

  const Constraints* constraints_ = nullptr;  // null if the ask has no traits
  GangDomain domain_;
  std::span<const Attachment> attachments_;
  const ConstraintNodes* nodes_ = nullptr;
  const NodeMasks* node_masks_ = nullptr;
  const SelectedNodes* selected_ = nullptr;
  std::shared_ptr<NodeAnswers> answers_;  // null if only the selected nodes are of interest
  absl::InlinedVector<Check, 2> checks_;
  std::shared_ptr<const DeviceFilter> devices_;
  bool devices_are_free_ = false;
  const FlavorIndex* flavors_ = nullptr;  // null unless it rules out some
  FlavorRule flavor_rule_;
  Shape flavor_quota_for_devices_;  // null unless they could count as more
  std::uint64_t kind_ = 0;
  std::uint64_t version_ = 0;
  mutable bool failed_for_peers_ = false;
};

}  // namespace troupe
