#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

#include "runtime/kubernetes/api/call.hpp"

namespace troupe::kube {

// What the reviewers need of their thread. None of it may call back before it returns.
struct ReviewIo {
  using Instant = std::chrono::steady_clock::time_point;

  std::function<void(Call, std::function<void(Answer)>)> send;
  std::function<Instant()> now;
  std::function<void(Instant::duration, std::function<void()>)> after;
};

// A token bucket, kept as the time at which it is full again.
struct ReviewRate {
  using Instant = ReviewIo::Instant;

  int per_second;
  int burst;
  Instant full_at{};

  bool take(Instant now) {
    const Instant::duration interval = Instant::duration(std::chrono::seconds(1)) / per_second;
    const Instant later = std::max(full_at, now) + interval;
    if (later > now + interval * burst) return false;
    full_at = later;
    return true;
  }
};

}  // namespace troupe::kube
