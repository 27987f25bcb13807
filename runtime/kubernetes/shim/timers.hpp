#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "messages/time.hpp"

namespace troupe::kube {

// The time of the current step, and actions to run at later times. A timer cannot be cancelled.
class Timers {
 public:
  Time now() const { return now_; }
  // The time of the first step.
  Time start() const { return start_; }
  Time next() const { return due_.empty() ? never : due_.begin()->first; }

  void after(Duration delay, std::function<void()> action) { due_.emplace(later(now_, delay), std::move(action)); }

  void advance_to(Time now) {
    now_ = now;
    start_ = std::min(start_, now);
    while (next() <= now) due_.extract(due_.begin()).mapped()();
  }

 private:
  Time start_ = never;
  Time now_{};
  std::multimap<Time, std::function<void()>> due_;
};

}  // namespace troupe::kube
