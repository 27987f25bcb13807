#pragma once

#include <set>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "actors/planner/model/change_log.hpp"
#include "actors/planner/model/limit_usage.hpp"
#include "messages/requests.hpp"

namespace troupe {

// What the partition knows of one live application.
struct ApplicationEntry {
  ApplicationId id{};
  ApplicationSpecPtr spec;
  QueueId queue{};
  ApplicationOfferPtr offer;  // the latest
  Charges charges;
  EventSubjectPtr subject;             // how events name it
  bool suspended = false;              // a reload has made its queue unschedulable
  std::shared_ptr<const Act> held_by;  // the act that holds it, if one does
  ReasonPtr hold;                      // null unless that, or its queue, holds it

  bool is_stopped() const { return suspended || hold; }
};

// A partition's applications: where each is, and what it is charged to.
class ApplicationIndex {
 public:
  using ByEnd = absl::btree_set<std::pair<Time, ApplicationId>>;
  // The parts of an offer that say when its allocations end.
  struct End {
    Time time = never;
    bool backfilled = false;
  };

  ApplicationEntry& add(ApplicationSpecPtr spec, const QueueIndex& queues, QueueId leaf);
  // Frees the name for a new application, before the old one has sent its last report.
  void unname(const ApplicationEntry& application);
  void erase(ApplicationEntry& application);

  const ApplicationEntry* find(std::string_view name) const;
  const ApplicationEntry* find(ApplicationId id) const;
  const ApplicationEntry& at(ApplicationId id) const {
    ++visits_;
    return entries_.at(id);
  }
  ApplicationEntry& at(ApplicationId id) { return entries_.at(id); }
  const absl::node_hash_map<ApplicationId, ApplicationEntry>& by_id() const { return entries_; }
  const absl::flat_hash_set<ApplicationId>& indivisible_gangs() const { return indivisible_gangs_; }
  // Oldest first.
  std::vector<const ApplicationEntry*> all() const;

  // The gangs that the planner sees to before any other work, oldest first.
  const std::set<ApplicationId>& urgent_gangs() const { return urgent_gangs_; }

  // How often one of them has made an offer.
  std::uint64_t urgent_changes() const { return urgent_changes_; }
  // The applications that have allocations under notice of eviction, oldest first.
  const std::set<ApplicationId>& under_notice() const { return under_notice_; }

  // The applications with a waiting ask that requires a node.
  const absl::flat_hash_set<ApplicationId>& requiring_nodes() const { return requiring_nodes_; }

  bool any_has_topology() const { return with_topology_ > 0; }
  // The applications that have allocations and a maximum running time, by when that runs out.
  const ByEnd& by_end() const { return by_end_; }
  // `never` for any other application.
  End end_of(ApplicationId id) const {
    const auto known = ends_.find(id);
    return known == ends_.end() ? End() : known->second;
  }
  // Has each of those that has come, gone or changed.
  const ChangeLog<ApplicationId>& changes_with_an_end() const { return changes_with_an_end_; }
  // How often the end of an application with allocations has moved.
  std::uint64_t moved_ends() const { return moved_ends_; }

  void take(ApplicationEntry& application, ApplicationOfferPtr offer);
  // Works out every application's limits again after a reload. Returns those whose group has changed, oldest first,
  // each with its earlier subject.
  std::vector<std::pair<const ApplicationEntry*, EventSubjectPtr>> charge_anew(const QueueIndex& queues);
  const LimitUsages& limits() const { return limits_; }
  // Has the limits of each application that has made an offer.
  const ChangeLog<LimitId>& limit_changes() const { return limit_changes_; }
  std::uint64_t visits() const { return visits_; }
  // Fills in the counts of applications and allocations.
  void fill(PartitionTotals& totals) const;

 private:
  void count(const ApplicationOffer& offer, int sign);
  void list_by_end(const ApplicationOffer& before, const ApplicationOffer& after);

  IdSource<ApplicationId> ids_;
  absl::node_hash_map<ApplicationId, ApplicationEntry> entries_;
  absl::flat_hash_map<std::string_view, ApplicationId> by_name_;  // the names are those in the specs
  std::set<ApplicationId> urgent_gangs_;
  std::uint64_t urgent_changes_ = 0;
  absl::flat_hash_set<ApplicationId> indivisible_gangs_;
  std::set<ApplicationId> under_notice_;
  absl::flat_hash_set<ApplicationId> requiring_nodes_;
  LimitUsages limits_;
  std::int64_t allocations_ = 0;
  std::int64_t running_ = 0;
  std::int64_t waiting_ = 0;
  std::int64_t with_topology_ = 0;
  ByEnd by_end_;
  absl::flat_hash_map<ApplicationId, End> ends_;  // a forecast asks for one for each allocation, so they lie close
  ChangeLog<ApplicationId> changes_with_an_end_;
  std::uint64_t moved_ends_ = 0;
  ChangeLog<LimitId> limit_changes_;
  mutable std::uint64_t visits_ = 0;
};

}  // namespace troupe
