#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/history/location.hpp"
#include "runtime/history/recorder.hpp"
#include "runtime/history/writer.hpp"
#include "runtime/records/record_sink.hpp"

namespace troupe::history {

struct Options {
  Location location;
  Retention retention;
  std::size_t buffer = 500'000;  // ended runs and pods that may wait for the store
};

struct Status {
  std::string error;  // why the store takes no writes; empty if it does
  Time failing_since;
  std::size_t waiting = 0;             // in the buffer
  std::int64_t lost = 0;               // by this process
  std::int64_t lost_and_unstored = 0;  // of those, the ones that the store has not been told of
};

// Keeps the history: it takes records, and has them stored. Its three jobs are `record`, `write` and `read`. Each may
// have a thread of its own, and none holds a lock that another needs while the database works.
//
// With no store, the database is in memory, and is only written when it is read.
class Keeper : public RecordSink {
 public:
  // How much of the latest changes a read needs.
  enum class Need : std::uint8_t { Nothing, Runs, Usage };
  using Clock = std::function<Time()>;
  using Read = std::function<std::string(Database&)>;

  explicit Keeper(Options options);

  void take(std::shared_ptr<const EventSlice> slice,
            std::vector<std::shared_ptr<const ApplicationView>> finished) override;
  void start_over(Time now) override;
  void name_shim(const std::string& rm_id) override;

  // Makes this process the one that writes, once it has a shim. Until then it only collects records.
  void begin(Clock clock);
  // Turns the records so far into runs.
  void record();
  // Stores what is due. The status then says whether that has worked.
  void write(Need need = Need::Nothing);
  // Throws DatabaseError.
  std::string read(const Read& read);

  const Options& options() const { return options_; }
  Status status() const;

 private:
  struct Item {
    std::shared_ptr<const EventSlice> slice;  // null: the scheduler has started over
    Time time;
  };

  bool is_in_memory() const { return options_.location.kind == Location::Kind::Memory; }
  void log_summaries();
  bool has_shim();
  std::string try_to_store(Need need, Time now);
  void store(Need need, Time now);
  std::unique_ptr<Batch> next_batch(Need need, Time now);
  void store_unconfirmed(Time now);
  void prune(Time now);
  void note_outcome(const std::string& error, Time now);

  const Options options_;

  std::mutex inbox_mutex_;  // the only one that the scheduler takes
  std::vector<Item> inbox_;
  std::vector<std::shared_ptr<const ApplicationView>> finished_;
  std::string rm_id_;

  std::mutex recorder_mutex_;
  Clock clock_;
  Time began_;
  Time writes_since_ = never;  // the start of the write that is under way
  Recorder recorder_;
  std::vector<Item> backlog_;  // until the store has said which runs were open
  std::size_t backlog_records_ = 0;
  bool awaits_inheritance_ = true;

  std::mutex writer_mutex_;
  std::unique_ptr<Database> writing_;
  Writer writer_;
  bool has_taken_over_ = false;
  bool is_displaced_ = false;
  std::unique_ptr<Batch> unconfirmed_;
  Time written_;
  Time prune_due_;
  std::size_t rows_since_prune_ = 0;

  std::mutex reader_mutex_;
  std::unique_ptr<Database> reading_;

  mutable std::mutex status_mutex_;
  Status status_;
  std::int64_t lost_in_batches_ = 0;
  std::int64_t lost_and_stored_ = 0;
};

}  // namespace troupe::history
