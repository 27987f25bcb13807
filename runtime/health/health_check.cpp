#include "runtime/health/health_check.hpp"

#include <fmt/format.h>

#include "messages/duration_text.hpp"

namespace troupe {
namespace {

Duration interval_of(const Registration* registration) {
  constexpr Duration usual = std::chrono::seconds(30);
  if (registration == nullptr) return usual;
  const auto setting = registration->extra_config.find("health.checkInterval");
  return setting == registration->extra_config.end() ? usual : parse_duration(setting->second).value_or(usual);
}

}  // namespace

std::vector<CheckResult> judge_health(const std::vector<Finding>& findings, RefusalCounts refused,
                                      std::size_t reservations) {
  using enum Finding::Kind;
  const auto found = [&](std::string_view name, std::string_view description,
                         std::initializer_list<Finding::Kind> kinds) {
    const auto matches = [&](const Finding& each) { return std::count(kinds.begin(), kinds.end(), each.kind) > 0; };
    const auto first = std::find_if(findings.begin(), findings.end(), matches);
    if (first == findings.end()) return CheckResult{name, description, true, "nothing found"};
    return CheckResult{name, description, false,
                       fmt::format("{} ({} in all)", first->text, std::count_if(first, findings.end(), matches))};
  };
  return {
      {"Scheduling errors", "No allocation was rejected since the last check", refused.asks == 0,
       fmt::format("{} rejected", refused.asks)},
      {"Failed nodes", "No node named an unknown partition since the last check", refused.nodes_without_partition == 0,
       fmt::format("{} rejected", refused.nodes_without_partition)},
      found("Negative resources", "No queue has a negative total", {NegativeInPartition}),
      found("Negative resources", "No node has a negative total or holds more than its capacity",
            {NegativeOnNode, NodeOvercommitted}),
      found("Consistency of data",
            "The totals of partitions, queues, users and applications are the sums of their parts",
            {PartitionDisagrees}),
      found("Consistency of data", "A node's capacity is what is allocated, occupied and available", {NodeDisagrees}),
      {"Reservation check", "Reservations are counted, not judged", true, fmt::format("{} reservations", reservations)},
      found("Orphan allocation on node check", "What a node holds, an application has", {OrphanOnNode}),
      found("Orphan allocation on app check", "What an application has, its node holds", {OrphanInApplication}),
  };
}

void HealthCheck::run_if_due() {
  Core& core = gateway_.core();
  const auto registration = gateway_.registration();
  const Duration interval = interval_of(registration.get());
  if (interval <= Duration() || (last_run_ && core.now() < later(*last_run_, interval))) return;

  constexpr std::size_t most_faults = 20;  // of each partition
  HealthReport report{core.now()};
  std::vector<Finding> findings;
  std::size_t reservations = 0;
  using Partitions = std::span<const PartitionConfig>;
  for (const PartitionConfig& config :
       registration ? Partitions(registration->configuration->partitions) : Partitions()) {
    const PartitionView view = core.query(audit_query(config.name));
    if (!view.config) continue;  // it was removed meanwhile
    const std::size_t before = findings.size();
    for (Finding& finding : audit(view)) {
      if (findings.size() - before < most_faults) report.faults.push_back({config.name, finding.node, finding.text});
      findings.push_back(std::move(finding));
    }
    for (const NodeViewPtr& node : view.nodes) reservations += node->room.reservations.size();
  }
  const RefusalCounts refused = core.refusals();
  const RefusalCounts before = std::exchange(refused_before_, refused);
  std::vector<CheckResult> results = judge_health(
      findings, {refused.asks - before.asks, refused.nodes_without_partition - before.nodes_without_partition},
      reservations);
  for (const CheckResult& each : std::span(results).first(2)) {
    if (!each.succeeded)
      report.faults.push_back({.message = fmt::format("{}: {} since the check before", each.name, each.diagnosis)});
  }

  std::erase_if(findings, [](const Finding& each) { return each.kind == Finding::Kind::NodeOvercommitted; });
  if (!findings.empty()) {
    log(Logger::Core, LogLevel::Critical,
        fmt::format("the books do not balance, which is a bug; a restart rebuilds them. {} findings, the first: {}",
                    findings.size(), findings.front().text));
  }
  last_run_ = core.now();
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(results);
  report_ = std::move(report);
}

HealthReport HealthCheck::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

std::vector<CheckResult> HealthCheck::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

}  // namespace troupe
