#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/base/log.hpp"
#include "runtime/records/event.hpp"

namespace troupe {

struct EventSettings {
  bool enabled = true;
  std::uint64_t capacity = 100'000;
  std::uint64_t response_size = 10'000;
  std::uint64_t streams = 100;
  std::uint64_t streams_per_client = 15;
};

// From the `event.*` settings. A value that cannot be read means the default.
EventSettings event_settings_of(const Settings& settings);

// The records that one partition reported together. Their events have the IDs from `first` to before `end`.
struct EventSlice {
  std::string partition;
  std::vector<EventBatch> event_batches;
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

struct EventPage {
  std::deque<Event> events;  // oldest first
  std::uint64_t next = 0;    // the first ID that has not been looked at
  bool overtaken = false;    // some were dropped before they could be read
  std::vector<std::shared_ptr<const EventSlice>> batches;
};

// The latest events. Batches are immutable and readers share them, so the lock is only held to find one and no reader
// holds up the scheduler. Any thread may call it.
class EventLog {
 public:
  // How far a stream may fall behind, if the capacity is less. One round can bring tens of thousands.
  static constexpr std::uint64_t stream_backlog = 100'000;

  struct Range {
    std::uint64_t lowest = 0;
    std::uint64_t end = 0;

    std::uint64_t highest() const { return end == 0 ? 0 : end - 1; }
  };
  struct Reader {
    std::string client;
    Time since;
  };

  EventLog();

  void configure(const EventSettings& settings);
  // Returns the records as a slice, whether or not it keeps them. Null if there are none.
  std::shared_ptr<const EventSlice> append(const std::string& partition, std::vector<EventBatch> event_batches);

  const std::string& instance() const { return instance_; }
  EventSettings settings() const;
  Range range() const;
  // The oldest, or the newest, `count` events in `range` that pass the filter.
  EventPage oldest(Range range, std::uint64_t count, const EventFilter& filter) const;
  EventPage newest(Range range, std::uint64_t count, const EventFilter& filter) const;

  // Registers a stream's reader until the pointer is dropped. Returns null if there are too many.
  std::shared_ptr<const Reader> admit(Reader reader);
  std::vector<Reader> readers() const;

 private:
  // The slice that holds the event `id`, or null if it has been dropped.
  std::shared_ptr<const EventSlice> batch_with(std::uint64_t id) const;
  [[nodiscard]] std::vector<std::shared_ptr<const EventSlice>> trim();

  std::string instance_;
  mutable std::mutex mutex_;
  EventSettings settings_;
  Range range_;
  std::deque<std::shared_ptr<const EventSlice>> batches_;
  std::list<Reader> readers_;
};

}  // namespace troupe
