#include "runtime/client/pod_names.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace troupe::client {

std::optional<std::string> pod_named_by(const Options& options) {
  static const RE2 form("(?:pod|pods|po)/([^/]+)");
  std::string name;
  if (!RE2::FullMatch(options.object, form, &name)) return std::nullopt;
  return space_of(options.cluster) + '/' + name;
}

Options with_application_of_pod(Options options, const RestReader& api) {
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
  throw Failure(fmt::format(
      "The scheduler has no pod {} that you may see. Check the namespace (-n). If the pod is rejected, gated "
      "or names another scheduler, `kubectl describe pod` says so.",
      *pod));
}

}  // namespace troupe::client
