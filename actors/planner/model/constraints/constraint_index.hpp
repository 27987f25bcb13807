#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/constraints/node_filter.hpp"
#include "actors/planner/model/constraints/node_rater.hpp"
#include "actors/planner/model/constraints/peer_counters.hpp"
#include "actors/planner/model/devices/device_index.hpp"
#include "messages/devices/device_inputs.hpp"

namespace troupe {

// The traits of the nodes and of their allocations, from which it makes the filter for each ask. Like the node index,
// it takes a Draft's decisions at once, so that constraints hold within a plan.
class ConstraintIndex {
 public:
  ConstraintIndex() = default;
  // Copies the nodes and their allocations. The counters are built again as filters need them.
  ConstraintIndex(const ConstraintIndex& other);
  ConstraintIndex& operator=(const ConstraintIndex&) = delete;
  ~ConstraintIndex() = default;

  void put_node(const NodeRef& node, const NodeTraitsPtr& traits);
  void remove_node(NodeSlot slot);
  void put_devices(NodeSlot slot, const std::shared_ptr<const NodeDevices>& devices);
  void put_shared_pool(const PutDevicePool& input);
  // Adds or updates an allocation. One with no traits is removed.
  void put(NodeSlot slot, AllocationTraits allocation);
  // Like `put`, for a trial or a rollback. Does not retry the asks that wait for a peer.
  void put_quietly(NodeSlot slot, AllocationTraits allocation);
  // The result has no traits if the node has no such allocation.
  AllocationTraits find(NodeSlot slot, AskId ask) const;

  const ConstraintNode& operator[](NodeSlot slot) const { return nodes_[slot]; }
  const DeviceIndex& devices() const { return devices_; }
  // It does not check devices until `check_devices` has been called on it.
  NodeFilter filter_for(const Ask& ask) { return ask.traits ? filter_for(*ask.traits) : NodeFilter(); }
  NodeFilter filter_within(GangDomain domain, const Ask& ask);
  // A selector's failure counts only on a node that `has_room` takes.
  void check_devices(NodeFilter& filter, const Traits& traits, DeviceTerms terms,
                     absl::FunctionRef<bool(NodeSlot)> has_room);
  std::uint64_t next_serial() const { return next_serial_; }
  // Makes the filter rule out more nodes. `for_devices` limits the flavored types of the devices that it picks.
  void keep_to_flavors(NodeFilter& filter, const FlavorIndex& flavors, const FlavorRule& rule, Resources for_devices);
  // None if no preference touches the ask. `filter` is its filter.
  std::optional<NodeRater> rater_for(const Ask& ask, const NodeFilter& filter);
  // How many allocations on the node use a host port or a volume attachment.
  std::size_t places_taken_on(NodeSlot slot) const;

  // Grows when a node or its traits change, and when a peer that some rule counts comes or goes outside a trial.
  std::uint64_t changes() const { return counters_.node_changes() + counters_.changes(); }
  // Whether an ask that has found no node may find one now.
  bool retry_due() const { return retry_due_; }
  bool take_retry_due() { return std::exchange(retry_due_, false); }

 private:
  static constexpr std::size_t max_remembered_answers = 1U << 24U;  // of all nodes to all NodeNeeds
  static constexpr std::size_t max_remembered_kinds = 1U << 16U;

  // What is worked out for one Constraints object, cached for as long as some ask has that object.
  struct Prepared {
    std::weak_ptr<const Constraints> constraints;
    std::uint64_t id = 0;
    std::vector<std::shared_ptr<PeerCounter>> counters;
    std::vector<std::shared_ptr<PeerCounter>> preferred;
    std::unique_ptr<const SelectedNodes> selected;
    std::uint64_t selected_at = 0;  // by PeerCounters::node_changes
  };

  NodeFilter filter_for(const Traits& traits);
  const Prepared& prepare(const ConstraintsPtr& constraints);
  std::shared_ptr<NodeAnswers> answers_for(const NodeNeeds& needs);
  std::uint64_t kind_of(const Prepared& prepared, const NodeFilter& filter);
  std::uint64_t kind_of(std::vector<std::uint64_t> parts);
  void change_node(NodeSlot slot, NodeRef node, NodeTraitsPtr traits);
  void count_traits(NodeSlot slot, int sign);

  ConstraintNodes nodes_;
  PeerCounters counters_{nodes_};
  LabelIndex labels_;
  DeviceIndex devices_;
  absl::flat_hash_map<const Constraints*, Prepared> prepared_;
  std::size_t next_sweep_ = 0;
  absl::flat_hash_map<NodeNeeds, std::shared_ptr<NodeAnswers>> answers_;
  absl::flat_hash_map<std::vector<std::uint64_t>, std::uint64_t> kinds_;
  absl::flat_hash_map<std::pair<std::uint64_t, GangDomain>, std::uint64_t> kinds_in_domains_;
  std::uint64_t next_serial_ = 1;
  // By the kind without flavors, the flavors' version and the rule's sets, and the limit for devices.
  absl::flat_hash_map<std::pair<std::array<std::uint64_t, 5>, Resources>, std::uint64_t> kinds_on_flavors_;
  std::uint64_t last_kind_ = 0;
  std::size_t softly_tainted_ = 0;
  std::uint64_t places_freed_ = 0;
  bool retry_due_ = false;
};

}  // namespace troupe
