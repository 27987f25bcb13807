#include "tests/system/checks/check.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace troupe::system_simulation {

void Check::require(bool holds, const char* rule, const std::string& subject, const std::string& complaint) {
  ++outcome.coverage[rule];
  if (holds) return;
  const std::chrono::duration<double> time = world.now() - world.start();
  outcome.violations.try_emplace(rule, fmt::format("at {:.3f} s, {} {}", time.count(), subject, complaint));
}

void Check::look(const Scene& before, const Scene& after) {
  failed_before_ = std::exchange(failing_, {});
  if (world.undisturbed_since() > before.time) failed_before_.clear();
  compare(before, after);
  deadline_ = never;
  for (const auto& [key, since] : failing_) {
    if (since + patience > world.now()) deadline_ = std::min(deadline_, since + patience);
  }
}

void Check::require_soon(bool holds, const char* rule, const Pod& pod, const std::string& complaint) {
  const FailingSince::key_type key{rule, pod.index};
  const Time since = failed_before_.contains(key) ? failed_before_.at(key) : world.now();
  if (!holds) failing_[key] = since;
  require(holds || world.now() < since + patience, rule, pod.name, complaint);
}

bool Check::any_pod(const std::function<bool(const Pod&)>& test) const {
  return std::ranges::any_of(world.pods(), test);
}

std::vector<CheckPtr> all_checks(const Evidence& evidence) {
  std::vector<CheckPtr> checks;
  for (const auto make : {check_gang_starts, check_gang_evictions, check_gang_repairs, check_placeholders, check_nodes,
                          check_devices, check_admission, check_conditions, check_pod_groups, check_progress,
                          check_guarantees, check_victims, check_notices}) {
    checks.push_back(make(evidence));
  }
  return checks;
}

}  // namespace troupe::system_simulation
