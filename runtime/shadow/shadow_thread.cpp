#include "runtime/shadow/shadow_thread.hpp"

#include <algorithm>
#include <condition_variable>

#include "runtime/base/log.hpp"

namespace troupe::shadow {

ShadowThread::ShadowThread(std::optional<Url> incumbent) : incumbent_(std::move(incumbent)) {
  publish({.since = std::chrono::system_clock::now(), .scheduler = incumbent_ ? incumbent_->as_written : ""});
}

// The pause grows with the cluster, so that looks take a fifth of one core at most.
void ShadowThread::start(const Gateway& gateway, const SchedulerOptions& options, TakeSnapshot take_snapshot) {
  take_snapshot_ = std::move(take_snapshot);
  thread_ = std::jthread([this, &gateway, &options](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    for (Duration pause{}; !stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });) {
      const auto began = std::chrono::steady_clock::now();
      try {
        look(gateway, options, [&stop] { return !stop.stop_requested(); });
      } catch (const what_if::Abandoned&) {
        return;
      } catch (const std::exception& failure) {
        log(Logger::Shim, LogLevel::Error, std::string("a look of the shadow has failed: ") + failure.what());
      }
      pause = std::max<Duration>(std::chrono::milliseconds(500), 4 * (std::chrono::steady_clock::now() - began));
    }
  });
}

void ShadowThread::look(const Gateway& gateway, const SchedulerOptions& options, const what_if::KeepGoing& keep_going) {
  Report next = *report();
  next.scheduler_problem.clear();
  Snapshot snapshot = take_snapshot_(keep_going);
  const what_if::Origin origin = what_if::origin_of(gateway, options);
  Look look{.queues = gateway.core().query({.partition = std::string(default_partition), .queues = true}).queues};
  try {
    if (incumbent_) look.incumbent = fetch_incumbent(*incumbent_, preemption_reader_, keep_going);
  } catch (const std::runtime_error& failure) {
    next.scheduler_problem = failure.what();
  }
  comparison_.take(std::move(snapshot), origin, std::move(look), keep_going);
  comparison_.fill(next);
  publish(std::move(next));
}

void ShadowThread::publish(Report report) {
  auto published = std::make_shared<const Report>(std::move(report));
  const std::scoped_lock lock(publishing_);
  report_ = std::move(published);
}

std::shared_ptr<const Report> ShadowThread::report() const {
  const std::scoped_lock lock(publishing_);
  return report_;
}

}  // namespace troupe::shadow
