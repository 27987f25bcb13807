#pragma once

#include <optional>
#include <string>

#include "messages/selector.hpp"
#include "runtime/base/url.hpp"
#include "runtime/commands/monitored_core.hpp"
#include "runtime/kubernetes/election/options.hpp"
#include "runtime/kubernetes/objects/scheduler_names.hpp"

namespace troupe::kube {

struct KubeOptions {
  MonitoredCoreOptions core;
  std::string kubeconfig;  // empty: the usual places
  std::string space = "default";
  SchedulerNames scheduler_names;
  Selector node_selector;  // empty: all nodes
  bool leader_elect = false;
  ElectionOptions election;
  bool shadow = false;
  std::optional<Url> shadow_of;  // the REST API of the scheduler in charge
  std::string pod_ip;            // empty: the other replicas use the host name
};

// `troupe kube`: runs until SIGTERM or SIGINT. Returns the exit status, and throws if it cannot start or
// loses the lead.
int run_kube(KubeOptions options);

}  // namespace troupe::kube
