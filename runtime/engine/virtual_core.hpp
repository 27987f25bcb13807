#pragma once

#include <cstdint>
#include <random>

#include "runtime/engine/core.hpp"

namespace troupe {

// The real actors on the calling thread and a virtual clock. The seed sets the order in which ready actors run, and
// the same seed gives the same run.
class VirtualCore final : public Core {
 public:
  VirtualCore(const SchedulerOptions& options, NoticeSink& sink, std::uint64_t seed, RecordSink* records = nullptr,
              Time start = Threading().virtual_start);
  VirtualCore(const VirtualCore&) = delete;
  VirtualCore& operator=(const VirtualCore&) = delete;
  ~VirtualCore() override;

  // Runs until no actor has a message.
  void run() override;
  // Delivers at most this many messages, and returns whether any are left.
  bool run_some(std::size_t messages);
  // Advances the clock, and stops at each timer on the way to run the actors at that time.
  void advance(Duration duration);
  // Moves on until a timer fires, but by no more than `longest`, and runs what is due then.
  void advance_to_next_timer(Duration longest);
  // Moves the clock and fires the timers, but runs no actor, so that the timers' messages mix with those already
  // waiting.
  void jump(Duration duration);
  std::size_t live_actors() const;

 private:
  std::mt19937_64 rng_;
};

}  // namespace troupe
