#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// A PodGroup has the status that operators wait for.
class PodGroups final : public Check {
 public:
  using Check::Check;

  void at_rest(Duration, const std::vector<WaitingWork>&) override {
    for (const Job* job : gangs.gangs()) {
      const Json* group =
          job->pod_group_kind() ? world.api().find(*job->pod_group_kind(), job->ns, job->name) : nullptr;
      const auto terminates = [&](const Pod& pod) { return pod.job == job && pod.holds_room() && !pod.active(); };
      if (group == nullptr || any_pod(terminates)) continue;
      const bool is_whole = gangs.running(*job) > 0 && gangs.shortfall_of(*job).empty();
      const bool waits = any_pod([&](const Pod& pod) { return pod.job == job && pod.waits(); });
      const std::string phase = group->value(Json::json_pointer("/status/phase"), "");
      const std::string scheduled = group->value(Json::json_pointer("/status/conditions/0/status"), "");
      if (job->gang == GangKind::Volcano && (is_whole || (waits && gangs.running(*job) == 0))) {
        require(phase == (is_whole ? "Running" : "Inqueue"), "pod-group-status", job->name, "has the wrong phase");
      } else if (job->gang == GangKind::Native && is_whole) {
        require(scheduled == "True", "pod-group-status", job->name, "runs, but is not shown as scheduled");
      }
    }
  }
};

}  // namespace

CheckPtr check_pod_groups(const Evidence& evidence) { return std::make_unique<PodGroups>(evidence); }

}  // namespace troupe::system_simulation
