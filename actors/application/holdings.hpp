#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/application/allocation_entry.hpp"
#include "actors/application/roll.hpp"
#include "messages/lifecycle.hpp"
#include "messages/support/append.hpp"
#include "messages/work.hpp"

namespace troupe {

using AskList = SortedChunks<WaitingAsk, DemandSummary, AskOrder>;

struct ByArrival {
  bool operator()(const IdlePlaceholder& left, const IdlePlaceholder& right) const {
    return left.ask->id < right.ask->id;
  }
};

// The placeholders and real asks of one task group, which replace each other only within it.
struct TaskGroup {
  explicit TaskGroup(std::size_t chunk_size) : held(chunk_size), idle_for_planner(chunk_size) {}

  std::int64_t placeholders = 0;  // in any phase
  bool holding = false;           // whether its waiting real asks are held, as they are while it has placeholders
  bool changed = false;
  absl::btree_map<AskId, AllocationEntry*> idle;    // placeholders that can be replaced
  absl::btree_map<AskId, AllocationEntry*> asking;  // real asks that wait
  AskList held;
  SortedChunks<IdlePlaceholder, NoSummary, ByArrival> idle_for_planner;
  PlaceholderCounts counts;
};

// An application's asks and allocations, with every total, list and node change that follows from them. An entry is
// only ever changed by taking it out of the totals and putting it back, so no code path can forget a total.
class Holdings {
 public:
  explicit Holdings(std::size_t chunk_size) : chunk_size_(chunk_size) {}

  AllocationEntry* find(std::string_view key) const;
  // In order of arrival.
  std::vector<AllocationEntry*> all() const;

  // `entry` must be pending or allocated.
  AllocationEntry& add(AllocationEntry entry);
  void remove(AllocationEntry& entry);

  // Applies `edit` to the entry, updates the totals, and tells the nodes that it affects.
  template <class Edit>
  void change(AllocationEntry& entry, Edit edit) {
    const AllocationEntry before = entry;
    change_locally(entry, edit);
    tell_nodes(before, entry);
  }

  // Like `change`, but tells no node: for a change that the nodes have made already, or that does not concern them.
  template <class Edit>
  void change_locally(AllocationEntry& entry, Edit edit) {
    const NodeRef reserved = entry.waiting.reservation.node;
    account(entry, -1);
    edit(entry);
    enter(entry);
    record_reservation(entry.ask(), reserved, entry.waiting.reservation.node);
  }

  TaskGroup& group_of(const AllocationEntry& entry);
  // A group in which a placeholder and a real ask may have become ready for each other, if there is one.
  TaskGroup* take_changed_group();
  // Whether real asks are held while their task group has placeholders, as they are at first.
  void set_may_hold(bool may_hold);

  // Starts to keep the roll, which only a gang with GangRules needs.
  void keep_roll();
  const Roll& roll() const { return *roll_; }
  // Starts to offer as the anchor the node of some allocation in a task group. Call it before the first is added.
  void keep_anchor() { grouped_.emplace(); }
  void give_back(NodeRef node, AskId ask) { node_changes_.push_back({std::move(node), to_node::Vacate{ask}}); }
  void pass_on(std::vector<NodeChange> changes) { append(node_changes_, std::move(changes)); }
  std::vector<NodeChange> take_node_changes() { return std::exchange(node_changes_, {}); }
  // What has happened since the application's last report.
  EventBatch& event_batch() { return event_batch_; }
  // Adds an event record about the ask, with its key, its pod's name and its size.
  void record(const Ask& ask, EventRecord record);

  // Fills in only the counts. The caller adds the other facts.
  LifecycleFacts facts() const { return {.asks = asks_, .real_allocations = reals_, .placeholders = placeholders_}; }
  bool any_noticed() const { return !noticed_.empty(); }
  bool any_in_flight() const { return in_flight_ > 0; }
  const Resources& placeholder_total() const { return placeholder_size_; }
  // The total of all placeholders, waiting or allocated, and of the real allocations in task groups.
  const Resources& gang_total() const { return gang_total_; }
  void fill(ApplicationOffer& offer);
  void fill(ApplicationView& view) const;

 private:
  struct ByKey {
    using is_transparent = void;
    static std::string_view key(std::string_view text) { return text; }
    static std::string_view key(const std::unique_ptr<AllocationEntry>& entry) { return entry->ask().key; }
    std::size_t operator()(const auto& item) const { return absl::Hash<std::string_view>{}(key(item)); }
    bool operator()(const auto& left, const auto& right) const { return key(left) == key(right); }
  };

  // Gives a waiting entry its waiting form and its phase, held or pending, and adds the entry to the totals.
  void enter(AllocationEntry& entry);
  // Adds the entry to every total and list (`sign` 1), or takes it out of them (-1).
  void account(AllocationEntry& entry, int sign);
  void account_waiting(AllocationEntry& entry, TaskGroup* group, int sign);
  void account_allocated(AllocationEntry& entry, TaskGroup* group, int sign);
  // Holds the group's real asks when its first placeholder comes, and frees them when its last one goes.
  void hold_or_free(TaskGroup& group);
  Resources in_flight_charge() const;
  void tell_nodes(const AllocationEntry& before, const AllocationEntry& after);
  void record_reservation(const Ask& ask, const NodeRef& before, const NodeRef& after);

  absl::flat_hash_set<std::unique_ptr<AllocationEntry>, ByKey, ByKey> entries_;
  std::map<std::string, TaskGroup> groups_;
  std::vector<TaskGroup*> changed_groups_;
  bool may_hold_ = true;
  std::unique_ptr<Roll> roll_;
  std::size_t chunk_size_;
  AskList pending_{chunk_size_};
  AskList reserved_{chunk_size_};
  std::optional<absl::btree_map<AskId, AllocationEntry*>> grouped_;  // the allocations that may be the anchor
  absl::btree_map<AskId, AllocationEntry*> noticed_;
  absl::btree_map<AskId, AllocationEntry*> changing_flavor_;  // in flight to another node, which has flavors
  PriorityCounts priorities_;
  ResourceTotals resources_;
  Resources real_total_;
  Resources placeholder_total_;
  Resources placeholder_size_;  // the same without flavored types
  Resources gang_total_;
  Resources peak_;
  std::size_t asks_ = 0;
  std::size_t reals_ = 0;
  std::size_t placeholders_ = 0;
  std::size_t waiting_placeholders_ = 0;
  std::size_t in_flight_ = 0;
  std::vector<NodeChange> node_changes_;
  EventBatch event_batch_;
};

}  // namespace troupe
