#pragma once

#include <string>

#include "runtime/hosted_core.hpp"

namespace troupe::kube {

struct KubeOptions {
  HostOptions host;
  std::string kubeconfig;  // empty: the usual places
  std::string space = "default";
  std::string scheduler_name = "yunikorn";
};

// `troupe kube`: runs until SIGTERM or SIGINT. Returns the exit status, and throws if it cannot start.
int run_kube(const KubeOptions& options);

}  // namespace troupe::kube
