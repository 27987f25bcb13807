#pragma once

#include <memory>
#include <string>
#include <vector>

#include "messages/configuration.hpp"

namespace troupe::simulator {

// A configuration, as one run uses it.
struct Policy {
  std::string name;                                    // of its file, with the path only if another has the same
  std::shared_ptr<const Configuration> configuration;  // with one partition
  std::string default_queue;                           // for jobs that name none
  bool backfills = false;                              // in some queue
  bool limits_runtime = false;                         // some queue has a default or a maximum for running times
  bool shares_fairly = false;                          // some queue has a half-life
  std::vector<std::string> notes;

  // Whether a job that requests no time is taken to declare its run time.
  bool assumes_limits() const { return backfills && !limits_runtime; }
  const PartitionConfig& partition() const { return configuration->partitions.front(); }
};

// Loads a policy from each file, or the built-in one. Each of `defaults` is set on the root queue, unless some file
// sets that property itself, in which case the others serve as the baseline without it. Throws if a file has errors.
std::vector<Policy> load_policies(const std::vector<std::string>& files, Properties defaults,
                                  const Resources& capacity);

// The same, but with this half-life in every queue. Zero takes it away.
Policy with_half_life(Policy policy, Duration half_life);

}  // namespace troupe::simulator
