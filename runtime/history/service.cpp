#include "runtime/history/service.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <optional>
#include <thread>

#include <fmt/format.h>

#include "runtime/base/log.hpp"

namespace troupe::history {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr auto tick = 1s;
constexpr auto patience_for_writes = 3s;
constexpr auto patience_for_reads = 10s;

}  // namespace

// A thread that runs the tasks it is given, and a chore between them. It is left behind if it hangs.
class Service::Worker {
 public:
  explicit Worker(std::function<void()> chore)
      : thread_([state = state_, chore = std::move(chore)] { state->run(chore); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    std::unique_lock lock(state_->mutex);
    state_->stops = true;
    state_->changed.notify_all();
    const bool is_idle = state_->changed.wait_for(lock, 1s, [this] { return !state_->busy_since; });
    lock.unlock();
    is_idle ? thread_.join() : thread_.detach();
  }

  // Returns nothing if the task has not ended in time. A worker that has been busy for that long takes no more.
  std::optional<std::string> run(std::function<std::string()> task, Steady::duration patience) {
    std::unique_lock lock(state_->mutex);
    if (state_->busy_since && Steady::now() - *state_->busy_since > patience) return std::nullopt;
    std::future<std::string> result = state_->tasks.emplace_back(std::move(task)).get_future();
    state_->changed.notify_all();
    lock.unlock();
    return result.wait_for(patience) == std::future_status::ready ? std::optional(result.get()) : std::nullopt;
  }

 private:
  struct State {
    void run(const std::function<void()>& chore) {
      std::unique_lock lock(mutex);
      for (auto due = Steady::now() + tick; !stops;) {
        changed.wait_until(lock, due, [this] { return stops || !tasks.empty(); });
        busy_since = Steady::now();
        auto taken = std::exchange(tasks, {});
        const bool is_due = !stops && due <= *busy_since;
        lock.unlock();
        for (auto& task : taken) task();
        if (is_due) chore();
        if (is_due) due = Steady::now() + tick;
        lock.lock();
        busy_since.reset();
        changed.notify_all();
      }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::packaged_task<std::string()>> tasks;
    std::optional<Steady::time_point> busy_since;
    bool stops = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  std::thread thread_;
};

Service::Service(const Options& options) : keeper_(std::make_shared<Keeper>(options)) {
  try {
    check_file(options.location);
  } catch (const DatabaseError& failure) {
    throw std::runtime_error(fmt::format("cannot keep the history in {}: {}", options.location.shown, failure.what()));
  }
  recorder_ = std::make_unique<Worker>([keeper = keeper_] { keeper->record(); });
  writer_ = std::make_unique<Worker>([keeper = keeper_] { keeper->write(); });
  reader_ = std::make_unique<Worker>([] {});
}

Service::~Service() {
  keeper_->record();
  if (has_handed_over_ || keeper_->options().location.kind == Location::Kind::Memory) return;
  if (!write(Keeper::Need::Usage, 5s))
    log(Logger::Core, LogLevel::Error, "the latest changes to the history are lost, as the store does not take them");
}

bool Service::write(Keeper::Need need, Duration patience) {
  const auto task = [keeper = keeper_, need] {
    keeper->write(need);
    return keeper->status().error;
  };
  return writer_->run(task, patience) == "";
}

void Service::hand_over() {
  if (keeper_->options().location.kind != Location::Kind::Memory) has_handed_over_ = write(Keeper::Need::Usage, 1s);
}

void Service::begin(Time now) {
  keeper_->begin([offset = now.time_since_epoch() - Steady::now().time_since_epoch()] {
    return Time(Steady::now().time_since_epoch() + offset);
  });
  write(Keeper::Need::Nothing, {});
}

std::string Service::read(Keeper::Need need, Keeper::Read read) {
  if (need != Keeper::Need::Nothing && keeper_->status().error.empty()) write(need, patience_for_writes);
  auto answer =
      reader_->run([keeper = keeper_, read = std::move(read)] { return keeper->read(read); }, patience_for_reads);
  if (!answer) throw DatabaseError("it does not answer");
  return std::move(*answer);
}

}  // namespace troupe::history
