#include "bench/kubernetes/comparison.hpp"

#include <thread>
#include <utility>

#include <fmt/core.h>

#include "bench/kubernetes/bind_watch.hpp"
#include "bench/kubernetes/control_plane.hpp"
#include "bench/process_meter.hpp"
#include "bench/server_process.hpp"
#include "bench/workloads/cluster.hpp"

namespace troupe::bench {
namespace {

using namespace std::chrono_literals;

struct SchedulerUnderTest {
  std::string name;
  std::string scheduler_name;
  std::string command;
};

SchedulerUnderTest kube_scheduler(const std::string& kubeconfig) {
  return {"kube-scheduler", "default-scheduler",
          fmt::format("kube-scheduler --kubeconfig={} --bind-address=127.0.0.1 --secure-port=0 --leader-elect=false "
                      "--kube-api-qps=100000 --kube-api-burst=100000",
                      shell_quoted(kubeconfig))};
}

class Comparison {
 public:
  Comparison(const OnKubernetes& options, const Inputs& inputs, Seconds patience, Progress& progress)
      : login_(kube::find_login(options.kubeconfig)),
        control_plane_(login_, patience),
        nodes_(standard_nodes(inputs.scaled(500))),
        patience_(patience),
        progress_(progress) {
    constexpr std::int64_t pods_for_each_node = 10;
    const std::int64_t pods_in_application = options.gangs ? ControlPlane::gang_members : 100;
    const std::int64_t pods =
        options.gangs ? inputs.scaled(100) * pods_in_application : pods_for_each_node * std::ssize(nodes_);
    for (std::int64_t pod = 0; pod < pods; ++pod) {
      pods_.push_back(pod_ask(pod / pods_in_application, pod));
      if (options.gangs) pods_.back().task_group = "workers";
    }
  }

  std::vector<Result> run(const std::vector<SchedulerUnderTest>& schedulers) {
    control_plane_.require_unused();
    control_plane_.clean_up();
    control_plane_.set_up(nodes_);
    std::vector<Result> results;
    for (const SchedulerUnderTest& tested : schedulers) {
      results.push_back(run_one(tested));
      control_plane_.remove_pods_and_events();
    }
    control_plane_.clean_up();
    return results;
  }

 private:
  Result run_one(const SchedulerUnderTest& tested) {
    progress_.start(tested.name, Clock::now());
    Result result{.workload = tested.name};
    std::optional<ServerProcess> scheduler;
    try {
      control_plane_.add_pods(pods_, tested.scheduler_name);
      BindWatch watch(login_, nodes_, pods_, progress_);
      const auto start = Clock::now();
      scheduler.emplace(tested.command);
      result.measurement = measure(*scheduler, watch, start);
      result.peak_mib = ProcessMeter(scheduler->pid()).peak_mib();
      progress_.note("passed");
    } catch (const Failure& failure) {
      result.error = failure.what();
      progress_.note(fmt::format("failed: {}\n{}", result.error, scheduler ? scheduler->last_output() : ""));
    }
    return result;
  }

  Measurement measure(const ServerProcess& scheduler, BindWatch& watch, Clock::time_point start) {
    const ProcessMeter meter(scheduler.pid());
    const auto binds = watch.await_all(patience_, [&] { scheduler.require_running(); });
    const Seconds cpu_at_last_bind = meter.cpu_time().value_or(0s);
    const auto [events, last_event] = await_events();
    const Seconds cpu = meter.cpu_time().value_or(0s);
    scheduler.require_running();

    Latencies waits;
    for (const auto bind : binds) waits.add(std::chrono::duration_cast<std::chrono::microseconds>(bind - start));
    return {.units = std::ssize(binds),
            .elapsed = binds.back() - start,
            .server_cpu = cpu,
            .latency = waits.percentiles(),
            .figures = {{"first_bind_s", Seconds(binds.front() - start).count()},
                        {"cpu_s_at_last_bind", cpu_at_last_bind.count()},
                        {"cpu_s", cpu.count()},
                        {"events", events},
                        {"last_event_s", Seconds(last_event - start).count()}}};
  }

  // Waits until no more events come. Returns their number, and when the last was seen.
  std::pair<std::int64_t, Clock::time_point> await_events() {
    auto changed = Clock::now();
    const auto deadline = changed + patience_;
    std::int64_t count = control_plane_.count_events();
    while (Clock::now() - changed < 2s) {
      if (changed > deadline) throw Failure(fmt::format("events still came after {} s", patience_.count()));
      std::this_thread::sleep_for(250ms);
      if (const std::int64_t now = control_plane_.count_events(); std::exchange(count, now) != now)
        changed = Clock::now();
    }
    return {count, changed};
  }

  kube::Login login_;
  ControlPlane control_plane_;
  std::vector<Node> nodes_;
  std::vector<Ask> pods_;
  Seconds patience_;
  Progress& progress_;
};

void add_ratios(Result& ours, const Result& theirs) {
  if (!ours.peak_mib || !theirs.peak_mib) return;
  Measurement& measured = *ours.measurement;
  measured.figures.push_back({"speed_ratio", theirs.measurement->elapsed / measured.elapsed});
  measured.figures.push_back({"cpu_ratio", *measured.server_cpu / *theirs.measurement->server_cpu});
  measured.figures.push_back(
      {"memory_ratio", static_cast<double>(*ours.peak_mib) / static_cast<double>(*theirs.peak_mib)});
}

}  // namespace

std::string troupe_kube_command(const std::string& kubeconfig) {
  return fmt::format("{} kube --kubeconfig {} --namespace {} --http {{http}}", shell_quoted(troupe_program()),
                     shell_quoted(kubeconfig), ControlPlane::space);
}

std::vector<Result> compare_on_kubernetes(const OnKubernetes& options, const Inputs& inputs, Seconds patience,
                                          Progress& progress) {
  std::vector<SchedulerUnderTest> schedulers;
  if (!options.gangs) schedulers.push_back(kube_scheduler(options.kubeconfig));
  if (!options.peer.empty()) schedulers.push_back({"peer", "yunikorn", options.peer});
  schedulers.push_back({"troupe", "yunikorn", troupe_kube_command(options.kubeconfig)});
  std::vector<Result> results = Comparison(options, inputs, patience, progress).run(schedulers);
  if (results.size() > 1) add_ratios(results.back(), results[results.size() - 2]);
  return results;
}

}  // namespace troupe::bench
