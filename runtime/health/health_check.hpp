#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine/gateway.hpp"
#include "runtime/health/audit.hpp"

namespace troupe {

struct CheckResult {
  std::string_view name;
  std::string_view description;
  bool succeeded = true;
  std::string diagnosis;
};

// YuniKorn's list of checks, answered from what an audit has found and what was refused since the last.
std::vector<CheckResult> judge_health(const std::vector<Finding>& findings, RefusalCounts refused,
                                      std::size_t reservations);

struct Fault {
  std::string partition;  // empty if it concerns none
  std::string node;       // likewise
  std::string message;
};

// The same findings for people: whose they are, and of when.
struct HealthReport {
  Time checked;  // zero before the first check
  std::vector<Fault> faults;
};

// Audits every partition each `health.checkInterval`, logs what is broken, and keeps the result for REST.
class HealthCheck {
 public:
  explicit HealthCheck(Gateway& gateway) : gateway_(gateway) {}

  // Runs the check if its interval has passed. Only one thread may call this.
  void run_if_due();
  // The latest results, which are empty before the first check. Any thread may call this.
  std::vector<CheckResult> latest() const;
  HealthReport report() const;

 private:
  Gateway& gateway_;
  std::optional<Time> last_run_;
  RefusalCounts refused_before_;
  mutable std::mutex mutex_;
  std::vector<CheckResult> latest_;
  HealthReport report_;
};

}  // namespace troupe
