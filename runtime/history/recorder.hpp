#pragma once

#include <deque>
#include <memory>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/history/run_tracker.hpp"

namespace troupe {
struct EventSlice;
}

namespace troupe::history {

// Turns the partitions' records into runs and usage, and holds the changes until they are taken for the store. It has
// no clock, thread or database.
class Recorder {
 public:
  // After the scheduler starts over, the shim has this long to report a pod again.
  static constexpr Duration grace = std::chrono::minutes(1);
  static constexpr Duration sweep_interval = std::chrono::minutes(1);

  // At most `buffer` ended runs and pods wait. The oldest make way for more.
  Recorder(const Retention& retention, std::size_t buffer) : ledger_(retention), buffer_(buffer) {}

  void inherit(Inheritance inheritance);
  void take(const EventSlice& slice);
  void interrupt(Time time);
  // Does what is due by now.
  void advance(Time now);
  // Counts the running pods' usage up to now.
  void sweep(Time now);

  bool has_changes() const { return !changed_.empty() || !ended_.empty() || !to_close_.empty() || ledger_.size() > 0; }
  bool has_open_runs() const { return !live_.empty(); }
  std::size_t waiting_rows() const { return ended_rows_; }
  std::size_t waiting_usage() const { return ledger_.size(); }
  // The runs and pods that have found no room in the buffer since the last batch.
  std::int64_t lost() const { return lost_; }
  std::unique_ptr<Batch> take_batch(Time now);

 private:
  using Name = std::pair<std::string, std::string>;  // partition and application
  using Runs = absl::flat_hash_map<Name, std::unique_ptr<RunTracker>>;

  void take(const std::string& partition, const EventBatch& batch);
  std::unique_ptr<RunTracker> begin_run(const Name& name, const EventBatch& batch);
  void settle_succession(const Name& name, std::unique_ptr<RunTracker>& run);
  // Runs `change`, and keeps the books on the run's changes.
  template <class Change>
  void update(std::unique_ptr<RunTracker>& run, const Change& change);
  void end_grace();
  void make_room();

  Ledger ledger_;
  std::size_t buffer_;
  Runs live_;
  Runs interrupted_;                          // not submitted again so far
  absl::flat_hash_set<RunTracker*> changed_;  // of those two
  std::deque<std::unique_ptr<RunTracker>> ended_;
  std::deque<std::unique_ptr<RunTracker>> to_close_;  // past the buffer, but stored as open
  std::size_t ended_rows_ = 0;
  std::size_t excess_ = 0;  // of those, the pods that cannot be dropped as they are stored as open
  std::size_t usage_after_coarsening_ = 0;
  std::int64_t lost_ = 0;
  Time forgotten_;
  std::vector<Record> records_;  // of one batch
  RunId last_id_ = 0;
  Time swept_;
  bool sweep_due_ = false;

  bool is_in_grace_ = false;
  Time grace_ends_ = never;  // known once the shim is heard from
  Time inherited_until_ = never;
  absl::flat_hash_set<Name> submitted_in_grace_;
};

}  // namespace troupe::history
