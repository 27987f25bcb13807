#include "bench/in_process/in_process.hpp"

#include <cmath>
#include <condition_variable>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <unistd.h>

#include "bench/in_process/device_load.hpp"
#include "bench/in_process/lived_in.hpp"
#include "bench/process_meter.hpp"
#include "bench/workloads/cluster.hpp"
#include "runtime/config/load.hpp"
#include "runtime/engine/core.hpp"
#include "runtime/records/meters.hpp"

namespace troupe::bench {
namespace {

class Collector final : public NoticeSink {
 public:
  // Waits until the verdicts and placements add up to `answers`.
  void await(std::int64_t answers, Seconds patience) {
    std::unique_lock lock(mutex_);
    awaited_ = answers;
    if (!done_.wait_for(lock, patience, [&] { return answers_ >= awaited_ || !failure_.empty(); })) {
      throw Failure(fmt::format("{} of {} answers came in time", answers_, awaited_));
    }
    if (!failure_.empty()) throw Failure(failure_);
  }

  void check() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [partition, placements] : placements_) {
      check_placements(placements);
      check_devices(placements);
    }
  }

 private:
  void take(Notices notices) override {
    const std::scoped_lock lock(mutex_);
    std::vector<Placed>& placements = placements_[notices.partition];
    for (Notice& notice : notices.items) {
      if (auto* placed = std::get_if<Placed>(&notice)) placements.push_back(std::move(*placed));
      if (const auto* refused = std::get_if<AskRefused>(&notice)) failure_ = refused->reason;
      answers_ += std::holds_alternative<Placed>(notice) || std::holds_alternative<NodeVerdict>(notice) ||
                          std::holds_alternative<ApplicationVerdict>(notice)
                      ? 1
                      : 0;
    }
    if (answers_ >= awaited_ || !failure_.empty()) done_.notify_one();
  }
  void start_over() override {}
  void fail(const std::string& reason) override {
    const std::scoped_lock lock(mutex_);
    failure_ = reason;
    done_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable done_;
  std::int64_t answers_ = 0;
  std::int64_t awaited_ = 0;
  std::string failure_;
  std::map<std::string, std::vector<Placed>> placements_;
};

std::shared_ptr<const Configuration> configuration_for(std::size_t partitions) {
  auto configuration = std::make_shared<Configuration>(*load_config(team_configuration()).configuration);
  const PartitionConfig model = configuration->partitions.front();
  configuration->partitions.assign(partitions, model);
  for (std::size_t index = 0; index < partitions; ++index)
    configuration->partitions[index].name = std::to_string(index);
  return configuration;
}

Measurement measure(std::vector<TypedLoad>& loads, Core& core, Collector& collector, const ProcessMeter& meter,
                    Seconds patience) {
  const auto submit = [&](std::vector<troupe::Request> TypedLoad::* part) {
    for (std::size_t index = 0; index < (loads.front().*part).size(); ++index) {
      for (TypedLoad& load : loads) core.submit(std::move((load.*part)[index]));
    }
  };
  const std::int64_t verdicts = loads.front().verdicts * std::ssize(loads);
  const std::int64_t pods = loads.front().pods * std::ssize(loads);
  submit(&TypedLoad::set_up);
  collector.await(verdicts, patience);

  const Duration serial_before = core.meters().counts(core.now()).serial_time;
  const auto cpu_before = meter.cpu_time().value();
  const Clock::time_point start = Clock::now();
  submit(&TypedLoad::asks);
  collector.await(verdicts + pods, patience);
  const Seconds elapsed = Clock::now() - start;
  const Seconds cpu = meter.cpu_time().value() - cpu_before;
  const Seconds serial = core.meters().counts(core.now()).serial_time - serial_before;
  return {.units = pods,
          .elapsed = elapsed,
          .server_cpu = cpu,
          .figures = {{"serial_share", std::round(serial / cpu * 100) / 100}}};
}

Measurement run_burst_in_process(const std::string& workload, const Inputs& inputs, const InProcess& options,
                                 Seconds patience, Result& result) {
  const auto configuration = configuration_for(options.partitions);
  std::vector<TypedLoad> loads;
  loads.reserve(options.partitions);
  for (const PartitionConfig& partition : configuration->partitions)
    loads.push_back(workload == "devices" ? make_device_load(inputs, partition.name)
                                          : make_load(workload, inputs, partition.name));
  Collector collector;
  Core core({}, {.workers = options.workers}, collector);
  core.start_over(configuration);
  const ProcessMeter meter(getpid());
  Measurement measurement = measure(loads, core, collector, meter, patience);
  result.peak_mib = meter.peak_mib();  // before the checks take theirs
  collector.check();
  return measurement;
}

}  // namespace

Result run_in_process(const std::string& workload, const Inputs& inputs, const InProcess& options, Seconds patience) {
  Result result{.workload = workload};
  try {
    if (workload != "lived-in") {
      result.measurement = run_burst_in_process(workload, inputs, options, patience, result);
    } else if (options.partitions == 1) {
      result.measurement = run_lived_in(inputs, options.workers, patience);
      result.peak_mib = ProcessMeter(getpid()).peak_mib();
    } else {
      throw std::invalid_argument("lived-in has one partition");
    }
  } catch (const Failure& failure) {
    result.error = failure.what();
  }
  return result;
}

}  // namespace troupe::bench
