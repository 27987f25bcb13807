#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "messages/options.hpp"
#include "messages/requests.hpp"
#include "messages/views.hpp"

namespace caf {
class actor_system;  // NOLINT(readability-identifier-naming)
}

namespace troupe {

class EventLog;
class Meters;
class RecordSink;

// Where the scheduler's output goes. It is called on the actors' threads and must not block.
class NoticeSink {
 public:
  NoticeSink() = default;
  NoticeSink(const NoticeSink&) = delete;
  NoticeSink& operator=(const NoticeSink&) = delete;
  virtual ~NoticeSink() = default;

  virtual void take(Notices notices) = 0;
  virtual void start_over() = 0;
  // An actor has died, so the totals can no longer be trusted.
  virtual void fail(const std::string& reason) = 0;
};

struct Threading {
  enum class Policy : std::uint8_t { Giving, Stealing, Virtual };

  Policy policy = Policy::Giving;
  std::size_t workers = 0;                                  // 0: one for each core
  Time virtual_start{std::chrono::seconds(1'800'000'000)};  // any date would do; a fixed one makes runs repeat
};

// Bad requests since the start.
struct RefusalCounts {
  std::uint64_t asks = 0;
  std::uint64_t nodes_without_partition = 0;
};

// The actor system, behind plain calls that any thread may make.
class Core {
 public:
  // The thread on which a request's round begins. The caller's thread passes the round to the workers if it turns out
  // to be large.
  enum class Thread : std::uint8_t { Worker, Caller };

  Core(SchedulerOptions options, Threading threading, NoticeSink& sink, RecordSink* records = nullptr);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  virtual ~Core();

  void submit(Request request, Thread thread = Thread::Worker);
  // These calls block until the actors have answered.
  void start_over(std::shared_ptr<const Configuration> configuration, const std::string& rm_id = {});
  void reconfigure(std::shared_ptr<const Configuration> configuration);
  PartitionView query(Query query);

  Time now() const;
  RefusalCounts refusals() const;
  EventLog& events() const;
  const Meters& meters() const;

 protected:
  caf::actor_system& system() const;
  void stop();
  // Lets the actors work on what was just sent. Only the virtual core, which has no worker threads, needs this.
  virtual void run() {}

 private:
  template <class Answer, class Question>
  Answer ask(Question question);

  struct Actors;
  std::unique_ptr<Actors> actors_;
};

}  // namespace troupe
