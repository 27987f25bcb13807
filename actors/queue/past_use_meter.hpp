#pragma once

#include "messages/past_use.hpp"

namespace troupe {

// Keeps the past use of one queue or user.
class PastUseMeter {
 public:
  const PastUse& use() const { return use_; }

  void set_half_life(Duration half_life, Time now) {
    if (half_life == use_.half_life) return;
    if (use_.half_life > Duration()) use_.set_current(Resources(use_.current), now);
    use_.half_life = half_life;
  }

  // Takes up a saved figure. For the time since, it counts only what the shim then reports as still running.
  void resume(const PastUse& saved, Time now) {
    const PastUse before = std::exchange(use_, saved);
    uncounted_ = std::exchange(use_.current, {});
    saved_ = saved.as_of;
    resumed_ = now;
    use_.set_current(before.current, now);
    use_.half_life = before.half_life;
  }

  // `reported`: the shim has said that the use which is new runs already.
  void update(const Resources& use, bool reported, Time now) {
    const Resources before = use_.current;
    use_.set_current(use, now);
    if (!reported || uncounted_.empty() || now - resumed_ > loading) return;
    Resources survivors = (use_.current - before).positive();
    survivors.lower_to(uncounted_);
    uncounted_ -= survivors;
    use_.add_missed(survivors, now - saved_);
  }

 private:
  static constexpr Duration loading = std::chrono::minutes(1);

  PastUse use_;
  Resources uncounted_;  // what ran when the figure was saved, and has not been reported since
  Time saved_;
  Time resumed_;
};

}  // namespace troupe
