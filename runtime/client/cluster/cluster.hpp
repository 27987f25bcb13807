#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/client/cluster/failure.hpp"
#include "runtime/kubernetes/api/call.hpp"

namespace troupe::client {

// The flags that name a cluster. Each is empty unless it is given.
struct ClusterOptions {
  std::string kubeconfig;
  std::string context;
  std::string space;  // the namespace of the pod or application
  std::string scheduler_space;
};

// An install of Troupe, as the cluster's list of API groups shows it. Only the cluster's administrators can add to that
// list, so no tenant can pose as the scheduler.
struct Install {
  std::string group;  // RELEASE.NAMESPACE.scheduler.troupe
  std::string release;
  std::string space;
};

// The API server, as the user of a kubeconfig sees it.
class Cluster {
 public:
  using Send = std::function<kube::Answer(const kube::Call&)>;

  // Logs in, which may run the kubeconfig's plugin. Throws Failure.
  explicit Cluster(ClusterOptions options);
  Cluster(ClusterOptions options, Send send) : options_(std::move(options)), send_(std::move(send)) {}

  // Waits for the answer, which may be a refusal. Throws Outage if none comes.
  kube::Answer call(const kube::Call& call) const;

  // --namespace, else the context's, else `default`.
  std::string space() const { return options_.space.empty() ? "default" : options_.space; }
  // --scheduler-namespace, else that of the one scheduler that is installed, else space(). Throws Failure if several
  // are.
  std::string scheduler_space() const;
  // The one in --scheduler-namespace, if that is given. Throws Failure if several fit.
  std::optional<Install> find_install() const;

 private:
  ClusterOptions options_;
  Send send_;
};

// The same as Cluster::space(), but it needs no login, and no kubeconfig at all.
std::string space_of(const ClusterOptions& options);

}  // namespace troupe::client
