#include "runtime/client/connect.hpp"

#include <ostream>

#include <fmt/core.h>

#include "runtime/base/url_coding.hpp"
#include "runtime/client/http_fetch.hpp"

namespace troupe::client {
namespace {

std::optional<Fetch> local_fetch(const Options& options) {
  Fetch fetch = http_fetch(options);
  try {
    fetch("/healthz", {});
    return fetch;
  } catch (const NoListener&) {
    return std::nullopt;
  }
}

std::string no_install(const Options& options) {
  const std::string& space = options.cluster.scheduler_space;
  return fmt::format("No Troupe scheduler is registered {}.",
                     space.empty() ? "with the cluster" : "in the namespace " + space);
}

std::optional<Fetch> registered_fetch(const Options& options) {
  Cluster cluster(options.cluster);
  const std::optional<Install> install = cluster.find_install();
  if (!install) return std::nullopt;
  return cluster_fetch(std::move(cluster), *install);
}

Fetch cluster_first(const Options& options, std::ostream& err) {
  if (auto fetch = registered_fetch(options)) return *fetch;
  // A scheduler that runs outside its cluster, as during development, is not registered.
  if (auto fetch = options.cluster.scheduler_space.empty() ? local_fetch(options) : std::nullopt) {
    err << no_install(options) << " Reading the one at " << local_server << ".\n";
    return *fetch;
  }
  throw Failure(no_install(options) + " Install the chart with api.register, or give an address with --server.");
}

Fetch local_first(const Options& options) {
  if (auto fetch = local_fetch(options)) return *fetch;
  std::string cause = no_install(options);
  try {
    if (auto fetch = registered_fetch(options)) return *fetch;
  } catch (const Failure& failure) {
    cause = failure.what();
  }
  throw Outage(
      fmt::format("Nothing listens at http://{}. Start `troupe serve`, `troupe kube` or `troupe demo`, or give its "
                  "--http address with --server or TROUPE_SERVER. {}",
                  local_server, cause));
}

}  // namespace

Fetch cluster_fetch(Cluster cluster, const Install& install) {
  // The target goes in the query, as the API server would decode a path's escapes.
  return [cluster = std::move(cluster), prefix = "/apis/" + install.group + "/v1/trouperoutes/rest?target="](
             const std::string& target, const std::string& body) {
    kube::Answer answer = cluster.call({.method = body.empty() ? kube::Method::Get : kube::Method::Post,
                                        .path = prefix + url_escaped(target),
                                        .body = body,
                                        .deadline = reply_time(body)});
    return Reply{.status = answer.status, .body = std::move(answer.body), .is_from_cluster = true};
  };
}

Fetch connect(const Options& options, std::ostream& err) {
  if (!options.server.empty()) return http_fetch(options);
  const ClusterOptions& cluster = options.cluster;
  const bool names_cluster = options.is_kubectl_plugin || !cluster.kubeconfig.empty() || !cluster.context.empty() ||
                             !cluster.scheduler_space.empty();
  return names_cluster ? cluster_first(options, err) : local_first(options);
}

}  // namespace troupe::client
