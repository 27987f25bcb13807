#include "runtime/simulator/workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace troupe::simulator {

ResourceType gpu_type() { return intern_resource_type("nvidia.com/gpu").value(); }

std::uint32_t Job::pods() const {
  std::uint32_t count = 0;
  for (const TaskGroup& group : groups) count += group.pods;
  return count;
}

Duration Job::run() const { return std::ranges::max(groups, {}, &TaskGroup::run).run; }

Resources Workload::capacity() const {
  Resources total;
  for (const Machine& machine : machines) total += *machine.capacity;
  return total;
}

void arrange_arrivals(Workload& workload, double scale) {
  if (std::isnan(scale) || scale < 0 || scale > 1000) {
    throw std::invalid_argument("--arrival-scale must be from 0 to 1000");
  }
  std::multimap<Duration, Job> by_time;
  for (Job& job : workload.jobs) by_time.emplace(job.submit, std::move(job));
  workload.jobs.clear();
  for (auto& [submit, job] : by_time) {
    const std::chrono::duration<double> scaled = (submit - by_time.begin()->first) * scale;
    if (scaled.count() > max_span_seconds) {
      throw std::invalid_argument("the submit times span more than ten years; they must be in seconds");
    }
    job.submit = std::chrono::round<std::chrono::milliseconds>(scaled);
    workload.jobs.push_back(std::move(job));
  }
}

}  // namespace troupe::simulator
