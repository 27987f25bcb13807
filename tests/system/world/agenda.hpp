#pragma once

#include <functional>
#include <map>
#include <utility>

#include "tests/system/world/timing.hpp"

namespace troupe::system_simulation {

// The simulation's clock and what is due on it. Tasks of one moment run in the order in which they were added.
class Agenda {
 public:
  Time now() const { return now_; }
  const Timing& timing() const { return timing_; }
  void set_timing(const Timing& timing) { timing_ = timing; }
  Time next() const { return tasks_.empty() ? never : tasks_.begin()->first; }

  void at(Time time, std::function<void()> task) { tasks_.emplace(time, std::move(task)); }
  void after(Duration delay, std::function<void()> task) { at(now_ + delay, std::move(task)); }

  void advance_to(Time time) {
    now_ = time;
    while (next() <= now_) tasks_.extract(tasks_.begin()).mapped()();
  }

 private:
  Time now_{};
  Timing timing_;
  std::multimap<Time, std::function<void()>> tasks_;
};

}  // namespace troupe::system_simulation
