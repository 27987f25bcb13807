#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/warnings.hpp"

namespace troupe::config {
namespace {

void warn_of_weights(const WrittenPartition& partition, Platform platform, const Reporter& report) {
  for (const auto& [type, line] : partition.weight_lines) {
    if (const std::string doubt = unlikely_type_advice(type, platform); !doubt.empty()) {
      report(line, "resourceweights: " + doubt);
    }
  }
  const auto& weights = partition.weights;
  if (!weights.empty() &&
      std::all_of(weights.begin(), weights.end(), [](const auto& one) { return one.second == 0; })) {
    report(partition.weight_lines.begin()->second,
           fmt::format("{} has no effect, as all weights are 0; give one type a weight above zero",
                       partition.node_policy == NodePolicy::Compact ? "a node's usage" : "the node sort policy"));
  }
}

void warn_of_accelerators(const WrittenPartition& partition, Platform platform, const Reporter& report) {
  if (partition.accelerators && partition.node_policy != NodePolicy::Compact) {
    report(partition.accelerators_line,
           fmt::format("accelerators has no effect under the node sort policy {}; did you mean to set "
                       "nodesortpolicy.type to compact?",
                       name_of(partition.node_policy)));
  }
  for (const auto& [type, line] : partition.accelerator_lines) {
    if (const std::string doubt = unlikely_type_advice(type, platform); !doubt.empty()) {
      report(line, "accelerators: " + doubt);
    }
  }
}

// `chooser` is the first partition that names a resolver.
void warn_of_resolver(const WrittenPartition& partition, const WrittenPartition& chooser, const Reporter& report) {
  if (partition.resolver != "os" && partition.resolver != "ldap") {
    report(partition.resolver_line,
           fmt::format("the group resolver {} is unknown, and looks up nothing; did you mean os or ldap?",
                       excerpt(partition.resolver)));
  } else if (chooser.resolver != partition.resolver) {
    report(partition.resolver_line,
           fmt::format("this group resolver has no effect, as that of partition {} decides for all; set it there",
                       excerpt(chooser.name)));
  }
}

}  // namespace

void warn_of_partitions(const Document& document, Platform platform, ErrorList& warnings) {
  const Reporter report(warnings);
  const WrittenPartition* chooser = nullptr;
  for (const WrittenPartition& partition : document.partitions) {
    if (platform != Platform::Grpc && partition.name != default_partition) {
      report(partition.line, fmt::format("partition {} has no effect on Kubernetes, where all pods and nodes go to the "
                                         "partition default; did you mean to put its queues there?",
                                         excerpt(partition.name)));
    }
    warn_of_weights(partition, platform, report);
    warn_of_accelerators(partition, platform, report);
    if (partition.resolver.empty()) continue;
    if (chooser == nullptr) chooser = &partition;
    warn_of_resolver(partition, *chooser, report);
  }
}

}  // namespace troupe::config
