#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// Placeholders exist only where they are needed, and their timeout is neither early nor late.
class Placeholders final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    const Job& job = *pod.job;
    if (charges.shares_application(job)) return;
    if (event == PodEvent::Created && pod.placeholder) check_need(pod);
    if (event == PodEvent::Left && pod.failure == "ResourceReservationTimeout") {
      require(job.gang == GangKind::Hard && gangs.placeholders_may_have_timed_out(job), "timeout-not-early", pod.name,
              "is failed before its gang's timeout");
    }
  }

  void at_rest(Duration quiet, const std::vector<WaitingWork>&) override {
    for (const Pod& pod : world.pods()) {
      if (!pod.placeholder || !pod.active()) continue;
      const auto member = std::ranges::find_if(world.pods(), [&](const Pod& each) {
        return !each.placeholder && each.active() && each.job->id == pod.job->id &&
               (each.job->ns == pod.job->ns || charges.shares_application(*pod.job));
      });
      const bool has_members = member != world.pods().end();
      if (has_members && charges.shares_application(*pod.job)) continue;
      if (quiet >= long_rest) {
        require(has_members && member->job->has_task_groups() && !gangs.shortfall_of(*member->job).empty(),
                "no-placeholder-left", pod.name, "is left over");
      }
      if (!has_members || !pod.runs()) continue;
      const Time origin =
          std::max({pod.bound, member->created, world.faults().over(), restart_if_starting(*member->job)});
      require(world.now() < origin + member->job->placeholder_timeout + short_rest, "timeout-not-late", pod.name,
              "outlives its gang's timeout");
    }
  }

 private:
  // A gang that had all its placeholders at a kill, but no bound member yet, gets its timeout anew.
  Time restart_if_starting(const Job& job) const {
    const auto says_otherwise = [&](const Pod& pod) {
      if (pod.placeholder) return GangRuns::is_placeholder_of(pod, job) && pod.waits();
      return pod.job == &job && pod.runs() && pod.bound <= world.last_kill();
    };
    return any_pod(says_otherwise) ? Time() : world.process().started();
  }

  void check_need(const Pod& placeholder) {
    const Job& job = *placeholder.job;
    require(job.has_task_groups(), "placeholder-is-needed", job.name, "gets a placeholder, but has no task groups");
    const std::optional<Charge> charge = charges.of(placeholder);
    if (!charge || world.any_queues_since(job.created, [&](const Queues& queues) {
          return !queues.by_path.contains(charge->queue) || !queues.by_path.at(charge->queue).whole;
        }))
      return;
    // A gang that is placed and preempted at once has lost members that the API server still shows.
    const auto may_preempt = [&](const Pod& pod) { return pod.job != &job && pod.waits() && gangs.may_preempt(pod); };
    if (any_pod(may_preempt)) return;
    const auto is_known_member = [&](const Pod& pod) {
      return is_member_of(pod, job) && pod.role == placeholder.role && pod.waits() &&
             (pod.ungated < world.faults().known_before() || pod.ungated == job.created);
    };
    const int wanted = placeholder.role == Role::Leader ? 1 : job.minimum - (job.leader ? 1 : 0);
    require(
        std::ranges::count_if(world.pods(), is_known_member) < wanted || world.faults().has_struck_since(job.created),
        "placeholder-is-needed", job.name, "gets a placeholder in a whole queue, though its members exist");
  }
};

}  // namespace

CheckPtr check_placeholders(const Evidence& evidence) { return std::make_unique<Placeholders>(evidence); }

}  // namespace troupe::system_simulation
