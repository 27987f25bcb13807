#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/shadow/comparison.hpp"

namespace troupe::shadow {

// Keeps the comparison going, on a thread of its own. Any thread may ask for the report.
class ShadowThread {
 public:
  // Throws Abandoned if it is not to keep going.
  using TakeSnapshot = std::function<Snapshot(const what_if::KeepGoing&)>;

  explicit ShadowThread(std::optional<Url> incumbent);

  // Both must stay valid until `stop`.
  void start(const Gateway& gateway, const SchedulerOptions& options, TakeSnapshot take_snapshot);
  void stop() { thread_ = {}; }
  std::shared_ptr<const Report> report() const;

 private:
  void look(const Gateway& gateway, const SchedulerOptions& options, const what_if::KeepGoing& keep_going);
  void publish(Report report);

  std::optional<Url> incumbent_;
  PreemptionReader preemption_reader_;
  TakeSnapshot take_snapshot_;
  Comparison comparison_;
  mutable std::mutex publishing_;
  std::shared_ptr<const Report> report_;
  std::jthread thread_;
};

}  // namespace troupe::shadow
