#pragma once

#include <algorithm>
#include <iterator>

#include <absl/container/btree_map.h>

#include "messages/time.hpp"

namespace troupe {

// Amounts that become free at known times. Each question starts from its last answer, so it costs only as many steps as
// the answer has moved.
template <class Amounts>
class Timeline {
 public:
  void add(Time time, const Amounts& amounts) {
    const auto step = steps_.try_emplace(time).first;
    step->second += amounts;
    if (step->second == Amounts()) steps_.erase(step);
    if (time <= asked_.time) asked_.amounts += amounts;
    if (time <= enough_.time) enough_.amounts += amounts;
  }
  void remove(Time time, const Amounts& amounts) { add(time, Amounts() - amounts); }

  // All that is free by then.
  const Amounts& by(Time time) {
    const Time earlier = std::min(time, asked_.time);
    const Time last = std::max(time, asked_.time);
    for (auto step = steps_.upper_bound(earlier); step != steps_.end() && step->first <= last; ++step) {
      asked_.amounts += time == last ? step->second : Amounts() - step->second;
    }
    asked_.time = time;
    return asked_.amounts;
  }

  // The first time by which what is free is enough: Time::min() if that takes no waiting, and `never` if it never is.
  template <class IsEnough>
  Time first(const IsEnough& is_enough) {
    auto next = steps_.upper_bound(enough_.time);
    for (; !is_enough(enough_.amounts); ++next) {
      if (next == steps_.end()) return never;
      enough_ = {next->first, enough_.amounts + next->second};
    }
    for (; next != steps_.begin() && std::prev(next)->first != Time::min(); --next) {
      const auto& [time, amounts] = *std::prev(next);
      if (!is_enough(enough_.amounts - amounts)) return enough_.time = time;
      enough_.amounts -= amounts;
    }
    return enough_.time = Time::min();
  }

 private:
  struct Sum {
    Time time = Time::min();
    Amounts amounts{};  // of the steps up to `time`
  };

  absl::btree_map<Time, Amounts> steps_;
  Sum asked_;
  Sum enough_;
};

}  // namespace troupe
