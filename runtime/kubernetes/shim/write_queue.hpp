#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/base/log_throttle.hpp"
#include "runtime/kubernetes/api/backoff.hpp"
#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/shim/timers.hpp"

namespace troupe::kube {

enum class CallId : std::uint64_t {};

struct NumberedCall {
  CallId id;
  Call call;
};

// The most urgent comes first. Warning and Normal are events.
enum class WritePriority : std::uint8_t { Bind, Change, Condition, Warning, Normal };

// Which writes a shim makes. A sandbox needs no conditions or events, and a shadow writes nothing.
enum class Writes : std::uint8_t { All, Decisions, None };

struct Write {
  // Builds the call when its turn comes, and again for each retry. Gives nothing if it is no longer wanted.
  std::function<std::optional<Call>()> make;
  // Returns whether the write is done. If not, it is tried again after a back-off.
  std::function<bool(const Answer&)> handle_answer;
};

// Lets through `burst` at once, and `per_second` in the long run.
class RateLimit {
 public:
  RateLimit(std::int64_t per_second, std::int64_t burst);

  Time next() const { return paid_until_ - slack_; }
  void take(Time now) { paid_until_ = std::max(paid_until_, now) + interval_; }

 private:
  Duration interval_;
  Duration slack_;
  Time paid_until_{};
};

// Decides which call goes to the API server next, and when.
class WriteQueue {
 public:
  static constexpr std::size_t max_in_flight = 64;
  static constexpr std::size_t max_events_in_flight = 4;
  // An API server that has just started denies everything until it has read its access rules.
  static constexpr int max_denial_retries = 4;
  static constexpr std::size_t max_waiting_events = 2000;  // of each type
  static constexpr std::int64_t events_per_second = 100;
  static constexpr std::int64_t event_burst = 200;

  WriteQueue(Timers& timers, RateLimit limit, Writes made = Writes::All)
      : timers_(timers), limit_(limit), made_(made) {}

  bool takes(WritePriority priority) const {
    return made_ == Writes::All || (made_ == Writes::Decisions && priority < WritePriority::Condition);
  }
  void add(WritePriority priority, Write write) {
    if (takes(priority)) enqueue({priority, std::move(write)});
  }
  void answer(CallId id, const Answer& answer);
  // The calls that may start now.
  std::vector<NumberedCall> take_calls();
  // When the next call may start, unless an answer comes first.
  Time next() const;

 private:
  struct PendingWrite {
    WritePriority priority;
    Write write;
    std::optional<Backoff> backoff;
    int denials = 0;
  };
  struct Level {
    std::deque<PendingWrite> waiting;
    std::size_t in_flight = 0;
    Time paused_until{};
  };

  Level& level(WritePriority priority) { return levels_.at(static_cast<std::size_t>(priority)); }
  const Level& level(WritePriority priority) const { return levels_.at(static_cast<std::size_t>(priority)); }
  void enqueue(PendingWrite pending);
  void retry(CallId id, PendingWrite pending, const Answer& answer);
  std::optional<WritePriority> first_waiting() const;
  Time turn_of(WritePriority priority) const;

  Timers& timers_;
  RateLimit limit_;
  Writes made_;
  RateLimit event_limit_{events_per_second, event_burst};
  std::array<Level, 5> levels_;
  absl::flat_hash_map<CallId, PendingWrite> in_flight_;
  std::uint64_t calls_made_ = 0;
  std::uint64_t events_dropped_ = 0;
  LogThrottle failure_lines_;
};

}  // namespace troupe::kube
