#include "runtime/engine/virtual_core.hpp"

#include <algorithm>
#include <limits>

#include <caf/actor_registry.hpp>
#include <caf/actor_system.hpp>
#include <caf/scheduler/test_coordinator.hpp>

namespace troupe {
namespace {

caf::scheduler::test_coordinator& coordinator(caf::actor_system& system) {
  return dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
}

}  // namespace

VirtualCore::VirtualCore(const SchedulerOptions& options, NoticeSink& sink, std::uint64_t seed, RecordSink* records,
                         Time start)
    : Core(options, {.policy = Threading::Policy::Virtual, .virtual_start = start}, sink, records), rng_(seed) {}

VirtualCore::~VirtualCore() {
  stop();
  run();
  system().clock().cancel_all();
}

void VirtualCore::run() { run_some(std::numeric_limits<std::size_t>::max()); }

bool VirtualCore::run_some(std::size_t messages) {
  auto& scheduler = coordinator(system());
  for (; messages > 0 && scheduler.has_job(); --messages) {
    std::swap(scheduler.jobs.front(), scheduler.jobs[rng_() % scheduler.jobs.size()]);
    scheduler.run_once();
  }
  return scheduler.has_job();
}

void VirtualCore::advance(Duration duration) {
  auto& clock = coordinator(system()).clock();
  const auto end = clock.now() + duration;
  for (run(); clock.has_pending_timeout() && clock.schedule().begin()->first <= end; run()) clock.trigger_timeout();
  clock.current_time = end;
}

void VirtualCore::advance_to_next_timer(Duration longest) {
  const auto& clock = coordinator(system()).clock();
  const Duration next = clock.has_pending_timeout() ? clock.schedule().begin()->first - clock.now() : longest;
  advance(std::clamp(next, Duration(), longest));
}

void VirtualCore::jump(Duration duration) { coordinator(system()).advance_time(duration); }

std::size_t VirtualCore::live_actors() const { return system().registry().running(); }

}  // namespace troupe
