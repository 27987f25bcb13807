#include <algorithm>
#include <map>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// No eviction leaves an indivisible gang below its minimum.
class GangEvictions final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    const Job& job = *pod.job;
    if (event != PodEvent::Left || pod.ending != Ending::DeletedByTroupe || pod.placeholder) return;
    if (!gangs.judges(job) || !job.indivisible()) return;
    // Troupe may not yet know of the members that others have just ended.
    const auto seems_present = [&](const Pod& each) {
      return each.bound != never && each.ending != Ending::DeletedByTroupe &&
             each.left >= world.faults().known_before();
    };
    if (!gangs.shortfall_of(job, seems_present).empty()) broken_[&job] = world.now();
  }

  void at_rest(Duration, const std::vector<WaitingWork>&) override {
    for (const auto& [job, time] : std::exchange(broken_, {})) {
      // The collector takes a placeholder along with the evicted pod that owns it.
      const auto is_collected = [job = job, time = time](const Pod& pod) {
        return GangRuns::is_placeholder_of(pod, *job) && pod.ending == Ending::Deleted && pod.left >= time;
      };
      if (!gangs.judges(*job) || any_pod(is_collected)) continue;
      const GangRun run = gangs.run_of(*job);
      const auto lacking = std::ssize(gangs.shortfall_of(*job).demands());
      require(run.started > time || !run.is_bound || lacking <= gangs.bound_placeholders(*job), "evicted-whole",
              job->name, "runs below its minimum after an eviction");
    }
  }

 private:
  std::map<const Job*, Time> broken_;  // by an eviction at that time
};

}  // namespace

CheckPtr check_gang_evictions(const Evidence& evidence) { return std::make_unique<GangEvictions>(evidence); }

}  // namespace troupe::system_simulation
