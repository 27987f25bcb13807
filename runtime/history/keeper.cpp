#include "runtime/history/keeper.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/support/append.hpp"
#include "runtime/base/log.hpp"
#include "runtime/history/summary_line.hpp"
#include "runtime/records/event_log.hpp"

namespace troupe::history {
namespace {

// A pod that ends while no Troupe runs counts up to the last write, so one is made this often.
constexpr Duration heartbeat = std::chrono::seconds(5);
constexpr Duration longest_write = std::chrono::seconds(10);
constexpr std::size_t most_usage_in_waiting = 20'000;  // with no store

Options fitted(Options options) {
  if (options.location.kind != Location::Kind::Memory) return options;
  options.retention.usage = std::min<Duration>(options.retention.usage, std::chrono::days(35));
  options.retention.hourly_usage = std::chrono::days(2);
  options.retention.most_runs = 10'000;
  options.retention.most_pods = 50'000;
  options.buffer = std::min<std::size_t>(options.buffer, 50'000);
  return options;
}

}  // namespace

Keeper::Keeper(Options options)
    : options_(fitted(std::move(options))),
      recorder_(options_.retention, options_.buffer),
      awaits_inheritance_(!is_in_memory()),
      writer_(options_.retention) {}

void Keeper::take(std::shared_ptr<const EventSlice> slice, std::vector<ApplicationViewPtr> finished) {
  const std::scoped_lock lock(inbox_mutex_);
  inbox_.push_back({std::move(slice)});
  append(finished_, std::move(finished));
}

void Keeper::start_over(Time now) {
  const std::scoped_lock lock(inbox_mutex_);
  inbox_.push_back({nullptr, now});
}

void Keeper::name_shim(const std::string& rm_id) {
  const std::scoped_lock lock(inbox_mutex_);
  rm_id_ = rm_id;
}

void Keeper::begin(Clock clock) {
  const std::scoped_lock lock(recorder_mutex_);
  clock_ = std::move(clock);
  began_ = clock_();
}

void Keeper::log_summaries() {
  std::unique_lock lock(inbox_mutex_);
  const auto finished = std::exchange(finished_, {});
  const std::string rm_id = rm_id_;
  lock.unlock();
  for (const ApplicationViewPtr& each : finished) log(Logger::Usage, LogLevel::Info, summary_line(*each, rm_id));
}

void Keeper::record() {
  log_summaries();
  const std::scoped_lock lock(recorder_mutex_);
  std::unique_lock inbox_lock(inbox_mutex_);
  std::vector<Item> items = std::exchange(inbox_, {});
  inbox_lock.unlock();
  // A standby has no applications, and its other records would begin the grace too soon.
  if (!clock_) return;
  for (Item& item : items) {
    if (awaits_inheritance_ && item.slice) {
      for (const EventBatch& batch : item.slice->event_batches) backlog_records_ += batch.size();
    }
    backlog_.push_back(std::move(item));
  }
  if (awaits_inheritance_ && backlog_records_ > options_.buffer) {
    awaits_inheritance_ = false;
    log(Logger::Core, LogLevel::Warning,
        "the history's store has not answered since the start, so runs from before it are not continued");
  }
  if (!awaits_inheritance_) {
    for (const Item& item : std::exchange(backlog_, {}))
      item.slice ? recorder_.take(*item.slice) : recorder_.interrupt(item.time);
    backlog_records_ = 0;
    recorder_.advance(clock_());
  }
  if (writes_since_ < clock_() - longest_write) note_outcome("it does not answer", writes_since_);
  const std::scoped_lock status_lock(status_mutex_);
  status_.waiting = backlog_records_ + recorder_.waiting_rows();
  if (!is_in_memory()) status_.lost = lost_in_batches_ + recorder_.lost();
}

void Keeper::write(Need need) {
  const std::scoped_lock lock(writer_mutex_);
  std::unique_lock recorder_lock(recorder_mutex_);
  if (!clock_ || is_displaced_) return;
  const Time now = clock_();
  if (is_in_memory() && need == Need::Nothing && recorder_.waiting_usage() < most_usage_in_waiting) return;
  if (!is_in_memory()) writes_since_ = now;
  recorder_lock.unlock();
  const std::string error = try_to_store(need, now);
  recorder_lock.lock();
  writes_since_ = never;
  note_outcome(error, now);
}

// Returns why it has failed, or nothing.
std::string Keeper::try_to_store(Need need, Time now) {
  // SQLite would go on writing to a file that nobody can open again.
  if (writing_ && writing_->has_moved()) return "its file has been moved or deleted; put it back, or restart Troupe";
  try {
    store(need, now);
    return {};
  } catch (const DatabaseError& failure) {
    is_displaced_ = dynamic_cast<const Displaced*>(&failure) != nullptr;
    if (!is_in_memory()) writing_.reset();
    return failure.what();
  }
}

bool Keeper::has_shim() {
  const std::scoped_lock lock(inbox_mutex_);
  return !rm_id_.empty();
}

void Keeper::store(Need need, Time now) {
  if (!writing_) {
    writing_ = std::make_unique<Database>(options_.location);
    if (!has_taken_over_) Writer::prepare(*writing_, began_);
  }
  if (!has_taken_over_) {
    // A process that never schedules must not take the store from one that does.
    if (!is_in_memory() && !has_shim()) return;
    Inheritance inheritance = writer_.take_over(*writing_);
    has_taken_over_ = true;
    const std::scoped_lock lock(recorder_mutex_);
    recorder_.inherit(std::move(inheritance));
    awaits_inheritance_ = false;
  }
  store_unconfirmed(now);
  record();
  unconfirmed_ = next_batch(need, now);
  store_unconfirmed(now);
  prune(now);
}

void Keeper::store_unconfirmed(Time now) {
  constexpr std::size_t rows_between_prunes = 5000;  // with no store, where numbers set the retention
  if (!unconfirmed_) return;
  writer_.write(*writing_, *unconfirmed_);
  written_ = now;
  rows_since_prune_ += unconfirmed_->size;
  if (is_in_memory() && rows_since_prune_ > rows_between_prunes) prune_due_ = now;
  const std::scoped_lock lock(status_mutex_);
  lost_and_stored_ += std::exchange(unconfirmed_, nullptr)->lost;
}

std::unique_ptr<Batch> Keeper::next_batch(Need need, Time now) {
  const std::scoped_lock lock(recorder_mutex_);
  if (need == Need::Usage) recorder_.sweep(clock_());
  if (!recorder_.has_changes() && (!recorder_.has_open_runs() || now < written_ + heartbeat)) return nullptr;
  std::unique_ptr<Batch> batch = recorder_.take_batch(clock_());
  if (is_in_memory()) {
    batch->lost = 0;  // it keeps only the latest runs anyway
  } else {
    batch->forgotten = {};
  }
  if (batch->lost > 0) {
    log(Logger::Core, LogLevel::Error,
        fmt::format("the history has lost {} runs and pods, as its buffer was full", batch->lost));
  }
  const std::scoped_lock status_lock(status_mutex_);
  lost_in_batches_ += batch->lost;
  return batch;
}

void Keeper::prune(Time now) {
  if (now < prune_due_ || writer_.prune(*writing_, now)) return;
  rows_since_prune_ = 0;
  prune_due_ = now + std::min<Duration>(options_.retention.runs / 10, std::chrono::minutes(10));
}

void Keeper::note_outcome(const std::string& error, Time now) {
  const std::scoped_lock lock(status_mutex_);
  if (status_.error == error) return;
  const std::string& where = options_.location.shown;
  if (error.empty()) {
    log(Logger::Core, LogLevel::Info, fmt::format("the history is written to {} again", where));
  } else {
    log(Logger::Core, LogLevel::Warning,
        fmt::format("cannot write the history to {}; scheduling goes on: {}", where, error));
  }
  if (status_.error.empty() || error.empty()) status_.failing_since = error.empty() ? Time() : now;
  status_.error = error;
}

std::string Keeper::read(const Read& read) {
  if (const std::scoped_lock lock(recorder_mutex_); !clock_) throw DatabaseError("the scheduler is still starting");
  const std::scoped_lock lock(is_in_memory() ? writer_mutex_ : reader_mutex_);
  std::unique_ptr<Database>& database = is_in_memory() ? writing_ : reading_;
  // A connection that has rested may have been closed by a restart of its server.
  for (bool is_fresh = !database;; is_fresh = true) {
    try {
      if (!database) database = std::make_unique<Database>(options_.location);
      return read(*database);
    } catch (const DatabaseError&) {
      if (is_in_memory()) throw;
      database.reset();
      if (is_fresh) throw;
    }
  }
}

Status Keeper::status() const {
  const std::scoped_lock lock(status_mutex_);
  Status status = status_;
  status.lost_and_unstored = status.lost - lost_and_stored_;
  return status;
}

}  // namespace troupe::history
