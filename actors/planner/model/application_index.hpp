#pragma once

#include <set>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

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
  EventSubjectPtr subject;  // how events name it
  bool suspended = false;   // a reload has made its queue unschedulable
};

// A partition's applications: where each is, and what it is charged to.
class ApplicationIndex {
 public:
  ApplicationEntry& add(ApplicationSpecPtr spec, const QueueIndex& queues, QueueId leaf);
  // Frees the name for a new application, before the old one has sent its last report.
  void unname(const ApplicationEntry& application);
  void erase(ApplicationEntry& application);

  const ApplicationEntry* find(std::string_view name) const;
  const ApplicationEntry* find(ApplicationId id) const;
  const ApplicationEntry& at(ApplicationId id) const { return entries_.at(id); }
  ApplicationEntry& at(ApplicationId id) { return entries_.at(id); }
  const absl::node_hash_map<ApplicationId, ApplicationEntry>& by_id() const { return entries_; }
  const absl::flat_hash_set<ApplicationId>& indivisible_gangs() const { return indivisible_gangs_; }
  // Oldest first.
  std::vector<const ApplicationEntry*> all() const;

  // The gangs that the planner sees to before any other work, oldest first.
  const std::set<ApplicationId>& urgent_gangs() const { return urgent_gangs_; }

  void take(ApplicationEntry& application, ApplicationOfferPtr offer);
  // Works out every application's limits again after a reload. Returns those whose group has changed, oldest first,
  // each with its earlier subject.
  std::vector<std::pair<const ApplicationEntry*, EventSubjectPtr>> charge_anew(const QueueIndex& queues);
  const LimitUsages& limits() const { return limits_; }
  // Fills in the counts of applications and allocations.
  void fill(PartitionTotals& totals) const;

 private:
  void count(const ApplicationOffer& offer, int sign);

  IdSource<ApplicationId> ids_;
  absl::node_hash_map<ApplicationId, ApplicationEntry> entries_;
  absl::flat_hash_map<std::string_view, ApplicationId> by_name_;  // the names are those in the specs
  std::set<ApplicationId> urgent_gangs_;
  absl::flat_hash_set<ApplicationId> indivisible_gangs_;
  LimitUsages limits_;
  std::int64_t allocations_ = 0;
  std::int64_t running_ = 0;
  std::int64_t waiting_ = 0;
};

}  // namespace troupe
