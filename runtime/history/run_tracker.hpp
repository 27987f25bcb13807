#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/round_records.hpp"
#include "runtime/history/ledger.hpp"

namespace troupe::history {

struct Record {
  EventRecord event;
  const Shape* resource = nullptr;  // valid while its batch is
};

// Follows one run through its application's records, and counts its usage.
//
// A pod is counted when it ends or changes its size, and at each sweep. So what is stored of a pod that runs, and the
// time of the last sweep, tell a later process where to go on counting.
class RunTracker {
 public:
  RunTracker(Run run, Ledger& ledger);
  RunTracker(OpenRun stored, Ledger& ledger);

  const Run& run() const { return run_; }
  bool has_ended() const { return run_.ended != Time(); }
  bool is_stored() const { return is_stored_; }
  bool has_pods() const { return !pods_.empty(); }
  bool has_pod(std::string_view key) const { return pods_.contains(key); }

  // A restored pod that it does not know counts from its start, but from no earlier than `time`.
  void count_back_to(Time time) { counts_back_to_ = time; }
  void take(const EventBatch& batch, std::span<const Record> records);
  // Returns whether it has changes to store now.
  bool sweep(Time now);
  // The scheduler has started over. Its pods are missing until the shim reports them again.
  void interrupt(Time time);
  void end_missing_pods();
  // Ends a run that has not come back.
  void abandon();

  std::size_t ended_pods() const { return ended_.size(); }
  // Drops those of which nothing is stored, and returns how many they were.
  std::size_t drop_ended_pods();
  void move_changes_to(Batch& batch);

 private:
  using Kind = EventRecord::Kind;

  Pod* find(std::string_view key) const;
  void take(const Record& record, const EventBatch& batch, bool runs_already);
  void take_state(const EventRecord& event);
  void take_act(const EventRecord& event);
  void take_of_pod(const Record& record, Pod& pod);
  void ask(const Record& record, bool runs_already);
  void start(Pod& pod, std::string_view node);
  void backdate(Pod& pod, Time started);
  void evict(Pod& pod, std::string cause);
  void end(Pod& pod, std::string_view ending, Time time);
  void count(Pod& pod, Time until);
  void tally(const Pod& pod, int sign);
  std::int32_t part_of(std::string_view task_group, const Shape& size);
  void finish(Time time);
  std::string status() const;
  void note_stretch(Time time);

  Run run_;
  Ledger* ledger_;
  std::shared_ptr<Ledger::Account> account_;
  absl::flat_hash_map<std::string_view, std::unique_ptr<Pod>> pods_;  // by key
  std::vector<std::unique_ptr<Pod>> ended_;                           // and not yet stored
  std::int64_t waiting_ = 0;
  std::int64_t running_ = 0;
  std::int64_t placeholders_ = 0;  // that have a node
  Time now_;
  Time waits_since_;
  Time interrupted_;
  Time counts_back_to_ = never;
  ApplicationState state_ = ApplicationState::New;
  ReasonPtr reason_;
  bool is_stored_ = false;
  bool lost_pods_now_ = false;  // in this batch
};

}  // namespace troupe::history
