#pragma once

#include <optional>

#include "messages/resources.hpp"
#include "messages/time.hpp"

namespace troupe {

// The timer of quota preemption: it says when a queue that is above its maximum must evict.
class QuotaTimer {
 public:
  // Takes the queue's state after a batch of work. With no delay, quota preemption is off. Usage that is reported
  // after a restart may date from before it, so that the timer goes on.
  void update(const Resources& usage, const Resources& max, std::optional<Duration> delay,
              std::optional<Time> usage_reported, Time now) {
    const bool max_lowered = std::any_of(max.begin(), max.end(), [&](const Resources::Entry& limit) {
      return limit.amount() < max_.find(limit.type()).value_or(limit.amount() + 1);
    });
    if (!delay || usage.within(max)) {
      started_.reset();
    } else if (!started_ && (usage_reported || max_lowered || !delay_)) {
      started_ = usage_reported.value_or(now);
    }
    max_ = max;
    delay_ = delay;
  }

  // Stops the timer after it has caused evictions.
  void stop() { started_.reset(); }

  Time deadline() const { return started_ ? later(*started_, *delay_) : never; }

 private:
  std::optional<Time> started_;
  std::optional<Duration> delay_;
  Resources max_;
};

}  // namespace troupe
