#include "runtime/engine/core.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/spawn.hpp"
#include "runtime/engine/lent_thread.hpp"
#include "runtime/engine/work_giving.hpp"
#include "runtime/records/event_log.hpp"
#include "runtime/records/meters.hpp"
#include "runtime/records/record_sink.hpp"

namespace troupe {
namespace {

caf::actor_system_config& configure(caf::actor_system_config& config, Threading threading) {
  using enum Threading::Policy;
  if (threading.policy == Giving) {
    config.load<caf::scheduler::coordinator<WorkGiving>>();
  } else {
    config.set("scheduler.policy", threading.policy == Virtual ? caf::atom("testing") : caf::atom("stealing"));
  }
  config.set("scheduler.max-threads", threading.workers > 0 ? threading.workers : std::thread::hardware_concurrency());
  config.set("logger.verbosity", caf::atom("quiet"));
  return config;
}

}  // namespace

// The events and meters that are kept of the actors' output.
struct CoreRecords {
  CoreRecords(Time start, RecordSink* other) : meters(start), sink(other) {}

  void take(Notices& notices, Time now) {
    for (const Notice& notice : notices.items) {
      if (std::holds_alternative<AskRefused>(notice)) ++refused_asks;
      if (notices.partition_unknown && std::holds_alternative<NodeVerdict>(notice)) ++refused_nodes;
    }
    meters.take(notices, now);
    RoundRecords records = std::exchange(notices.round_records, {});
    auto slice = events.append(notices.partition, std::move(records.event_batches));
    if (slice && sink != nullptr) sink->take(std::move(slice), std::move(records.finished));
  }

  std::atomic<std::uint64_t> refused_asks = 0;
  std::atomic<std::uint64_t> refused_nodes = 0;
  Meters meters;
  EventLog events;
  RecordSink* sink;
};

namespace {

// Records are stored before notices are passed on, so that the events exist for whatever a shim has been told.
ShimHandle::behavior_type pass_to_sink(ShimHandle::pointer self, NoticeSink* sink, CoreRecords* records,
                                       Duration offset) {
  const auto now = [self, offset] { return Time(self->clock().now().time_since_epoch() + offset); };
  return {
      [=](Notices& notices) {
        records->take(notices, now());
        if (!notices.items.empty() || notices.inputs_done > 0) sink->take(std::move(notices));
      },
      [=](StartedOver) {
        if (records->sink != nullptr) records->sink->start_over(now());
        sink->start_over();
      },
  };
}

}  // namespace

struct Core::Actors {
  explicit Actors(Threading threading) : system(configure(config, threading)) {}

  std::unique_ptr<CoreRecords> records;  // outlives the actors
  caf::actor_system_config config;
  caf::actor_system system;
  Duration clock_offset{};
  ShimHandle shim;
  LinkHandle link;
};

Core::Core(SchedulerOptions options, Threading threading, NoticeSink& sink, RecordSink* records)
    : actors_(std::make_unique<Actors>(threading)) {
  const bool is_virtual = threading.policy == Threading::Policy::Virtual;
  const Time start = is_virtual ? threading.virtual_start : Time(std::chrono::system_clock::now());
  options.clock_offset = actors_->clock_offset = start.time_since_epoch() - system().clock().now().time_since_epoch();
  system().await_actors_before_shutdown(!is_virtual);  // nothing would run while it waits
  actors_->records = std::make_unique<CoreRecords>(start, records);
  actors_->shim = system().spawn(pass_to_sink, &sink, actors_->records.get(), options.clock_offset);
  actors_->link = spawn_link(system(), options, actors_->shim);
  const auto report = [this, &sink](const caf::error& reason) {
    if (reason && reason != caf::exit_reason::user_shutdown) sink.fail(system().render(reason));
  };
  actors_->link->attach_functor(report);
  actors_->shim->attach_functor(report);
}

Core::~Core() { stop(); }

void Core::stop() {
  if (!actors_->link) return;
  caf::anon_send(std::exchange(actors_->link, nullptr), Stop{});
  caf::anon_send_exit(std::exchange(actors_->shim, nullptr), caf::exit_reason::user_shutdown);
}

void Core::submit(Request request, Thread thread) {
  LentThread caller(&system());
  actors_->link->eq_impl(caf::make_message_id(), nullptr, thread == Thread::Caller ? &caller : nullptr,
                         std::move(request));
  caller.run();
}

void Core::start_over(std::shared_ptr<const Configuration> configuration, const std::string& rm_id) {
  if (RecordSink* sink = actors_->records->sink) sink->name_shim(rm_id);
  ask<Done>(Register{std::move(configuration)});
}

void Core::reconfigure(std::shared_ptr<const Configuration> configuration) {
  ask<Done>(Reconfigure{std::move(configuration)});
}

PartitionView Core::query(Query query) { return ask<PartitionView>(std::move(query)); }

template <class Answer, class Question>
Answer Core::ask(Question question) {
  const caf::scoped_actor self(system());
  auto pending = self->request(actors_->link, caf::infinite, std::move(question));
  run();
  Answer answer;
  // An error means that the partition was stopped meanwhile, which the caller sees as an empty answer.
  pending.receive([&](Answer& received) { answer = std::move(received); }, [](const caf::error&) {});
  return answer;
}

Time Core::now() const { return Time(system().clock().now().time_since_epoch() + actors_->clock_offset); }

RefusalCounts Core::refusals() const { return {actors_->records->refused_asks, actors_->records->refused_nodes}; }

EventLog& Core::events() const { return actors_->records->events; }

const Meters& Core::meters() const { return actors_->records->meters; }

caf::actor_system& Core::system() const { return actors_->system; }

}  // namespace troupe
