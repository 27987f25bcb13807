#include "bench/driver.hpp"
#include "bench/workloads/catalog.hpp"
#include "bench/workloads/cluster.hpp"

namespace troupe::bench {
namespace {

Measurement run_trace(Driver& driver, const Inputs& inputs, const std::string& node_policy) {
  // Not every pod fits, so the run ends when nothing has been placed for this long.
  constexpr std::chrono::seconds silence(3);
  const std::vector<Application> applications = team_applications(team_count);
  driver.register_with(team_configuration({.node_policy = node_policy}));
  driver.add(inputs.trace->nodes);
  driver.add(applications);

  std::vector<Ask> asks = inputs.trace->pods;
  for (std::size_t pod = 0; pod < asks.size(); ++pod) asks[pod].application = applications[pod % team_count].id;
  Requests requests = driver.prepare(asks);
  driver.show_progress_towards(std::ssize(asks));

  const ClockReading start = driver.start_clock();
  driver.send(std::move(requests));
  driver.await(Count::Placed, 1);
  ClockReading end = driver.mark();
  while (driver.count(Count::Placed) < std::ssize(asks) && driver.await_placement(silence)) {
    end = driver.mark();
    if (end.time - start.time > driver.patience()) throw Failure("still placing pods when --patience ran out");
  }

  const std::int64_t placed = driver.count(Count::Placed);
  driver.verify({{Count::Placed, placed}});
  Measurement measurement = driver.measure(placed, start, end);
  measurement.figures.push_back({"waiting", std::ssize(asks) - placed});
  Size capacity;
  for (const Node& node : inputs.trace->nodes) capacity = capacity + node.capacity;
  if (capacity.gpu > 0)
    measurement.figures.push_back(
        {"gpu_used", static_cast<double>(driver.ledger().used().gpu) / static_cast<double>(capacity.gpu)});
  return measurement;
}

}  // namespace

Measurement run_openb(Driver& driver, const Inputs& inputs) { return run_trace(driver, inputs, "binpacking"); }

Measurement run_compact(Driver& driver, const Inputs& inputs) { return run_trace(driver, inputs, "compact"); }

}  // namespace troupe::bench
