#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include "actors/planner/model/change_log.hpp"
#include "messages/admission.hpp"
#include "messages/offers.hpp"

namespace troupe {

// What the partition knows of one queue.
struct QueueEntry {
  QueueId id{};
  QueueId parent{};                                      // zero for the root
  std::map<std::string, QueueId, std::less<>> children;  // by name
  QueueSettingsPtr settings;
  QueueOfferPtr offer;  // the latest; null until the round that creates it
  std::size_t applications = 0;
  Time removal = never;
  PerStep<absl::btree_set<QueueId>> children_with_asks;  // as their offers say

  bool is_root() const { return parent == QueueId{}; }
};

// A partition's queue tree: the configured queues, the dynamic ones that placement rules have added, and the draining
// ones. Methods that change it return the queues whose actors must be told, parents first.
class QueueIndex {
 public:
  // An unused dynamic or draining queue stays this long, in case its next application is near.
  static constexpr Duration linger = std::chrono::seconds(8);

  std::vector<QueueEntry*> configure(const std::shared_ptr<const PartitionConfig>& config, Time now);
  // Adds what is missing of the path to a dynamic leaf. With an admission to that path from before a restart, the
  // missing queues come back as they were then, and those that the configuration has dropped are draining.
  std::vector<QueueEntry*> create(std::string_view path, const Admission* admission = nullptr);

  const QueueEntry* find(std::string_view path) const;
  QueueEntry& at(QueueId id) { return entries_.at(id); }
  const QueueEntry& at(QueueId id) const {
    ++visits_;
    return entries_.at(id);
  }
  // Null if the queue has been removed.
  const QueueEntry* find(QueueId id) const;
  const QueueEntry& root() const { return at(root_); }
  // Null for the root.
  const QueueEntry* parent_of(const QueueEntry& queue) const { return queue.is_root() ? nullptr : &at(queue.parent); }
  bool is_at_or_below(QueueId queue, QueueId ancestor) const;
  // This can be true only after a reload has turned a parent into a leaf.
  bool is_below_a_leaf(const QueueEntry& queue) const;
  // Whether a reload has left the queue's applications where nothing is scheduled: in a parent, or below a leaf.
  bool is_cut_off(const QueueEntry& queue) const { return !queue.settings->leaf || is_below_a_leaf(queue); }
  // A parent before its children.
  std::vector<const QueueEntry*> all() const;

  void add_application(QueueId leaf);
  void remove_application(QueueId leaf, Time now);
  // Returns the queue's earlier offer, if it has one.
  QueueOfferPtr take(QueueOfferPtr offer);
  // Has each queue that has made an offer or been removed.
  const ChangeLog<QueueId>& changes() const { return changes_; }
  std::uint64_t visits() const { return visits_; }
  const std::set<QueueId>& over_quota() const { return over_quota_; }

  Time next_removal() const { return removals_.empty() ? never : removals_.begin()->first; }
  // A queue that is due for removal, or null. The caller must erase it, which may make its parent due.
  QueueEntry* due_for_removal(Time now);
  void erase(QueueEntry& queue);

 private:
  struct Reload {
    std::shared_ptr<const PartitionConfig> config;
    Time now;
    std::vector<QueueEntry*> changed;
  };

  void configure(QueueEntry& queue, const QueueConfig& config, Reload& reload);
  void leave_out(QueueEntry& queue, Reload& reload);
  QueueEntry& add_child(QueueEntry* parent, std::string_view name);
  void collect(QueueId queue, std::vector<const QueueEntry*>& all) const;
  void schedule_removal(QueueEntry& queue, Time at);
  void list_in_parent(const QueueEntry& queue, const PerStep<bool>& has_asks);

  IdSource<QueueId> ids_;
  absl::node_hash_map<QueueId, QueueEntry> entries_;
  QueueId root_{};
  std::set<std::pair<Time, QueueId>> removals_;
  std::set<QueueId> over_quota_;  // those whose quota timer runs
  ChangeLog<QueueId> changes_;
  mutable std::uint64_t visits_ = 0;
};

}  // namespace troupe
