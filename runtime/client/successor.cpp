#include "runtime/client/successor.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace troupe::client {
namespace {

// A cancelled application is listed as running until its pods have gone.
bool is_over(const Json& application) {
  const Json acts = application.value("acts", Json::array());
  return application.contains("finishedTime") || application.at("status") == "completing" ||
         std::any_of(acts.begin(), acts.end(), [](const Json& each) { return each.at("act") == "cancel"; });
}

// Empty if the history cannot tell. The caller reports that with its own request.
std::string space_of_latest_run(const std::string& id, const RestReader& api) try {
  const auto run = api.find_application(id, "/run");
  return run ? run->value("namespace", "") : "";
} catch (const Outage&) {
  return {};
}

}  // namespace

std::optional<std::string> successor_of(const std::string& id, const RestReader& api) {
  if (const auto application = api.find_application(id); application && !is_over(*application)) return std::nullopt;
  const std::string space = space_of_latest_run(id, api);
  if (space.empty()) return std::nullopt;
  const std::string stem = id + '@' + space;
  const Json live = api.get_in_partition("/applications", {{"search", stem}, {"namespace", space}, {"ended", "false"}});
  for (const Json& each : live.at("items")) {
    std::string name = each.at("applicationID");
    if ((name == stem || name.starts_with(stem + '@')) && !is_over(each)) return name;
  }
  return std::nullopt;
}

}  // namespace troupe::client
