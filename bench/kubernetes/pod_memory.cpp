#include "bench/kubernetes/pod_memory.hpp"

#include <thread>

#include <fmt/core.h>

#include "bench/kubernetes/control_plane.hpp"
#include "bench/process_meter.hpp"
#include "bench/server_process.hpp"
#include "bench/workloads/cluster.hpp"

namespace troupe::bench {
namespace {

using namespace std::chrono_literals;

struct Footprint {
  std::int64_t resident_mib = 0;
  std::int64_t peak_mib = 0;
  Seconds start_up{};
};

// Troupe has loaded the cluster once it binds a pod.
Footprint footprint_of_troupe(const OnKubernetes& options, ControlPlane& control_plane, const Ask& probe,
                              Seconds patience) {
  control_plane.add_pods({probe}, "yunikorn");
  const auto start = Clock::now();
  const ServerProcess scheduler(troupe_kube_command(options.kubeconfig));
  while (!control_plane.is_bound(probe)) {
    scheduler.require_running();
    if (Clock::now() - start > patience) throw Failure(fmt::format("no pod was bound within {} s", patience.count()));
    std::this_thread::sleep_for(250ms);
  }
  const Seconds start_up = Clock::now() - start;
  std::this_thread::sleep_for(5s);  // the history takes the pods in later
  const ProcessMeter meter(scheduler.pid());
  const auto resident = meter.resident_mib();
  const auto peak = meter.peak_mib();
  if (!resident || !peak) throw Failure("the scheduler has ended: " + scheduler.last_output());
  return {*resident, *peak, start_up};
}

}  // namespace

Result measure_pod_memory(const OnKubernetes& options, const Inputs& inputs, Seconds patience, Progress& progress) {
  const std::vector<Node> nodes = standard_nodes(inputs.scaled(2'000));
  const std::int64_t few = inputs.scaled(5'000);
  const std::int64_t more = inputs.scaled(20'000);
  Result result{.workload = "memory"};
  progress.start(result.workload, Clock::now());
  ControlPlane control_plane(kube::find_login(options.kubeconfig), patience);
  control_plane.require_unused();
  control_plane.clean_up();
  control_plane.set_up(nodes);
  try {
    control_plane.add_running_pods(0, few, nodes);
    const Footprint before = footprint_of_troupe(options, control_plane, pod_ask(0, 0), patience);
    control_plane.add_running_pods(few, few + more, nodes);
    const Footprint after = footprint_of_troupe(options, control_plane, pod_ask(0, 1), patience);
    const auto kib_for_each = [&](std::int64_t mib) {
      return static_cast<double>(mib * 1024) / static_cast<double>(more);
    };
    result.measurement = {.units = few + more,
                          .elapsed = after.start_up,
                          .figures = {{"kib_per_pod", kib_for_each(after.resident_mib - before.resident_mib)},
                                      {"peak_kib_per_pod", kib_for_each(after.peak_mib - before.peak_mib)}}};
    result.peak_mib = after.peak_mib;
    progress.note("passed");
  } catch (const Failure& failure) {
    result.error = failure.what();
    progress.note("failed: " + result.error);
  }
  control_plane.clean_up();
  return result;
}

}  // namespace troupe::bench
