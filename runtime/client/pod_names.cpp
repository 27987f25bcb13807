#include "runtime/client/pod_names.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "runtime/base/url_coding.hpp"

namespace troupe::client {

std::optional<std::string> pod_named_by(const Options& options) {
  static const RE2 form("(?:pod|pods|po)/([^/]+)");
  std::string name;
  if (!RE2::FullMatch(options.object, form, &name)) return std::nullopt;
  return space_of(options.cluster) + '/' + name;
}

Options with_application_of_pod(Options options, const RestReader& api, const Environment& environment) {
  const std::optional<std::string> pod = pod_named_by(options);
  // Over gRPC, an application's own ID may have that form.
  if (!pod || api.find_application(options.object)) return options;
  const Json found = api.get_in_partition("/pods", {{"search", *pod}, {"exact", "true"}, {"limit", "1"}}).at("items");
  if (!found.empty()) {
    options.object = found.at(0).at("applicationID");
    if (options.command == Command::Why && options.run.empty()) {
      // A later run under the same ID says nothing about this pod.
      const auto latest = api.find_application(options.object, "/run");
      if (latest && latest->at("id") != found.at(0).at("run")) options.run = found.at(0).at("run").dump();
    }
    options.cluster.space.clear();
    return options;
  }
  if (api.find_application(options.object, "/run")) return options;
  api.require_partition();
  const std::string told = environment.describe_pod ? environment.describe_pod(*pod) : "";
  throw Failure(fmt::format("The scheduler has no pod {} that you may see. {}", *pod,
                            told.empty() ? "Check the namespace (-n). If the pod is rejected, gated or names another "
                                           "scheduler, `kubectl describe pod` says so."
                                         : told));
}

std::string describe_pod(const ClusterOptions& options, const std::string& pod) {
  const std::size_t slash = pod.find('/');
  try {
    const kube::Answer answer =
        Cluster(options).call({.path = fmt::format("/api/v1/namespaces/{}/pods/{}", url_escaped(pod.substr(0, slash)),
                                                   url_escaped(pod.substr(slash + 1)))});
    if (answer.status == 404) return "Nor has Kubernetes. Check the namespace (-n).";
    if (!answer.ok()) return {};
    const Json object = Json::parse(answer.body);
    const Json& status = object.at("status");
    std::string cause = status.value("message", "");
    for (const Json& condition : status.value("conditions", Json::array())) {
      if (cause.empty() && condition.at("type") == "PodScheduled") cause = condition.value("message", "");
    }
    return fmt::format("It names the scheduler {}, and is {}{}", object.at("spec").value("schedulerName", ""),
                       status.value("phase", ""), cause.empty() ? "." : ": " + cause);
  } catch (const Failure&) {
    return {};
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace troupe::client
