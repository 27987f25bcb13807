#include "tests/system/checks/check.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe::system_simulation {

void Check::require(bool holds, const char* rule, const std::string& subject, const char* complaint) {
  ++outcome.coverage[rule];
  if (holds) return;
  const std::chrono::duration<double> time = world.now() - world.start();
  outcome.violations.try_emplace(rule, fmt::format("at {:.3f} s, {} {}", time.count(), subject, complaint));
}

bool Check::any_pod(const std::function<bool(const Pod&)>& test) const {
  return std::ranges::any_of(world.pods(), test);
}

std::vector<CheckPtr> all_checks(const Evidence& evidence) {
  std::vector<CheckPtr> checks;
  for (const auto make : {check_gang_starts, check_gang_evictions, check_gang_repairs, check_placeholders, check_nodes,
                          check_admission, check_conditions, check_pod_groups, check_progress}) {
    checks.push_back(make(evidence));
  }
  return checks;
}

}  // namespace troupe::system_simulation
