#pragma once

#include <cstdint>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/walk/triggers.hpp"

namespace troupe {

// The triggers that asks wait for, each with the leaves of those asks. Equal triggers share one watch, which ends when
// it fires: the asks that it wakes name their triggers again if they still wait.
class Watches {
 public:
  using Leaf = std::pair<QueueId, Step>;
  // With a recheck, the leaf is one of many that wait for the same thing.
  using Wake = absl::FunctionRef<void(const Leaf&, std::uint64_t tags, const Recheck*)>;

  void add(const Trigger& trigger, const Leaf& leaf, std::uint64_t tag);
  void clear();

  // Each of these fires the watches that one kind of change concerns.

  void fire(const Subject& subject, Wake wake);
  // For the queues and limits that have changed since the last call.
  void follow_quotas(Draft& draft, Wake wake);
  void look_at_node(NodeSlot node, Draft& draft, Wake wake);
  // A node that has not changed may now pass a rule about other pods.
  void look_for_eased_rules(Draft& draft, Wake wake);
  // Those that are tied to no queue.
  void repeat_tests(Draft& draft, Wake wake) { repeat_tests_of(QueueId{}, draft, wake); }
  // Fires the watches for room whose asks have gone, so that they do not pile up.
  void sweep(Wake wake);

 private:
  static constexpr LabelHash no_label = 0;
  static constexpr std::size_t first_sweep = 256;

  using Sleepers = absl::flat_hash_map<Leaf, std::uint64_t>;  // with their tags
  struct RoomWatch {
    RoomTrigger trigger;  // without its ask and size
    std::weak_ptr<const Ask> ask;
    std::weak_ptr<const Resources> size;
    Sleepers sleepers;

    // Whether its ask has gone or has another filter now, or `finds_a_node` with that filter.
    bool may_pass(Draft& draft, absl::FunctionRef<bool(const NodeFilter&)> finds_a_node) const;
    bool may_find_a_node(const Shape& shape, Draft& draft) const;
    Recheck recheck(const RoomTrigger::Key& key) const;
  };
  struct TestWatch {
    TestTrigger trigger;
    Sleepers sleepers;

    Recheck recheck(const TestTrigger::Key& key) const;
  };
  using RoomWatches = absl::flat_hash_map<RoomTrigger::Key, RoomWatch>;
  // The watches of asks that need the same of a node's labels and taints, and so differ only in size and peers.
  struct RoomGroup {
    RoomWatches watches;
    Resources smallest;
    bool any_for_ever = false;  // with `When::Ever`
  };
  using Needs = std::pair<bool, NodeNeeds>;  // false: the asks have no traits, and take any node
  using RoomGroups = absl::flat_hash_map<Needs, RoomGroup>;
  using TestWatches = absl::flat_hash_map<TestTrigger::Key, TestWatch>;

  Sleepers& sleepers_of(const Subject& subject) { return subjects_[subject]; }
  Sleepers& sleepers_of(const RoomTrigger& trigger);
  Sleepers& sleepers_of(const TestTrigger& trigger);
  static bool may_suit(const Needs& needs, const RoomGroup& group, NodeSlot node, const Draft& draft);
  void repeat_tests_of(QueueId queue, Draft& draft, Wake wake);

  absl::flat_hash_map<Subject, Sleepers> subjects_;
  absl::flat_hash_map<LabelHash, RoomGroups> rooms_;  // by the label that the node must have
  absl::flat_hash_map<QueueId, TestWatches> tests_;
  std::size_t added_ = 0;  // watches for room, since the last sweep
  std::size_t next_sweep_ = first_sweep;
  std::uint64_t queues_position_ = 0;
  std::uint64_t limits_position_ = 0;
};

}  // namespace troupe
