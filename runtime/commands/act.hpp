#pragma once

#include <optional>

#include "runtime/client/acts/cluster_acts.hpp"
#include "runtime/grpc/control_client.hpp"

namespace troupe {

struct ActOptions {
  client::ActOrder order;
  client::ClusterOptions cluster;
  std::optional<Address> grpc;  // of `troupe serve`; without it, the command acts on Kubernetes
  ControlOptions control;
};

// Runs `troupe hold`, `release`, `promote` or `cancel`, and returns its exit status.
int run_act(const ActOptions& options);

}  // namespace troupe
