#include <algorithm>
#include <set>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// A gang that loses a member gets its room back, or is evicted after its repair timeout, and only then.
class GangRepairs final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    const Job& job = *pod.job;
    if (pod.placeholder || !pod.ours()) return;
    if (event == PodEvent::Left && pod.ending == Ending::DeletedByTroupe && !charges.shares_application(job)) {
      require(may_be_preempted(pod) || may_be_given_up(pod), "eviction-has-cause", pod.name, "is evicted for nothing");
    }
    if (event == PodEvent::Left && gangs.run_of(job).lost != never) repairs_.insert(&job);
  }

  void at_rest(Duration, const std::vector<WaitingWork>&) override {
    const std::set<const Job*> repaired = std::exchange(repairs_, {});
    for (const Job* job : gangs.gangs()) {
      const GangRun run = gangs.run_of(*job);
      if (!job->indivisible() || !run.is_bound) continue;
      const Shortfall shortfall = gangs.shortfall_of(*job);
      if (shortfall.empty() && repaired.contains(job)) ++outcome.coverage["a gang was repaired"];
      if (std::ssize(shortfall.waiting) <= gangs.deleted_successes(*job) || !shortfall.missing.empty()) continue;
      if (any_pod([&](const Pod& pod) { return pod.job == job && pod.holds_room() && !pod.active(); })) continue;
      if (run.lost != never) check_hold(*job, run, shortfall);
      check_timeout(*job, run, shortfall);
    }
  }

 private:
  // Less than the promised 60 s, as a watch may lag.
  static constexpr Duration hold = std::chrono::seconds(45);

  void check_hold(const Job& job, const GangRun& run, const Shortfall& shortfall) {
    // A larger leader may find only a worker's room held: if any member will do, or if a restart forgot who was lost.
    const bool may_be_small = !job.has_role_minimums() || world.last_kill() >= run.decided;
    const auto is_excused = [&](const Pod* pod) {
      return pod->ungated > run.lost + hold || (pod->size != job.size && may_be_small);
    };
    const auto was_evicted = [&](const Pod& pod) {
      return is_member_of(pod, job) && pod.ending == Ending::DeletedByTroupe && pod.left >= run.started;
    };
    if (std::ranges::any_of(shortfall.waiting, is_excused) || any_pod(was_evicted)) return;
    if (gangs.has_cluster_changed_since(run.decided) || gangs.is_overtaken_since(job, run.lost)) return;
    require(false, world.last_kill() >= run.lost ? "room-is-held-across-restart" : "room-is-held", job.name,
            "has lost a member, and its replacement does not get the room");
  }

  void check_timeout(const Job& job, const GangRun& run, const Shortfall& shortfall) {
    if (!survivors_may_go(job) || !charges.of(*shortfall.waiting.front())) return;
    // A gang that has never been whole has not lost the members for which it still has placeholders.
    if (!run.was_whole && gangs.bound_placeholders(job) >= std::ssize(shortfall.waiting)) return;
    // The survivors would be needless victims, as the room of all replacements is coming. `plan-will-work` checks that.
    if (std::ranges::none_of(shortfall.waiting, [](const Pod* pod) { return pod->nominated_node.empty(); })) return;
    Time since = std::max(run.started, world.faults().over());
    for (const Pod* pod : shortfall.waiting) since = std::max(since, pod->ungated);
    for (const Pod& pod : world.pods()) {
      if (pod.job == &job && pod.freed != never) since = std::max(since, pod.freed);
    }
    require(!has_waited(job, world.now() - since - short_rest, true), "repair-timeout", job.name,
            "still runs below its minimum after its repair timeout");
  }

  static bool survivors_may_go(const Job& job) {
    return job.has_controller() && job.owner != Owner::Spark && !job.has_budget;
  }

  // Whether the wait is past all (`surely`) or any of the repair timeouts that may apply to the job.
  bool has_waited(const Job& job, Duration wait, bool surely) const {
    const auto member =
        std::ranges::find_if(world.pods(), [&](const Pod& pod) { return pod.job == &job && pod.runs(); });
    const std::optional<Charge> charge = member == world.pods().end() ? std::nullopt : charges.of(*member);
    const auto decides = [&](const Queues& queues) {
      return std::ranges::any_of(queues.by_path, [&](const auto& entry) {
        return (!charge || charge->queue == entry.first) && (wait >= entry.second.repair_timeout) != surely;
      });
    };
    return world.any_queues_since(job.created, decides) != surely;
  }

  bool may_be_preempted(const Pod& victim) const {
    const Time known = world.faults().known_before();
    const auto preempts_for_quota = [](const Queues& queues) {
      return std::ranges::any_of(queues.by_path,
                                 [](const auto& entry) { return entry.second.quota_delay > Duration(); });
    };
    return !victim.job->max_runtime.empty() || world.any_queues_since(victim.bound, preempts_for_quota) ||
           any_pod([&](const Pod& pod) {
             return pod.job != victim.job && pod.bound >= known && pod.left >= known && gangs.may_preempt(pod);
           });
  }

  bool may_be_given_up(const Pod& victim) const {
    const Job& job = *victim.job;
    const Time known = world.faults().known_before();
    const auto is_earlier_victim = [&](const Pod& pod) {
      return &pod != &victim && is_member_of(pod, job) && pod.ending == Ending::DeletedByTroupe &&
             pod.left >= std::min(victim.bound, known);
    };
    const auto has_waited_too_long = [&](const Pod& pod) {
      return is_member_of(pod, job) && pod.bound >= known && pod.left >= known &&
             has_waited(job, world.now() - pod.created + std::chrono::seconds(1), false);
    };
    return job.indivisible() && (any_pod(is_earlier_victim) || (survivors_may_go(job) && any_pod(has_waited_too_long)));
  }

  std::set<const Job*> repairs_;  // gangs that have fallen below their minimum since the last rest
};

}  // namespace

CheckPtr check_gang_repairs(const Evidence& evidence) { return std::make_unique<GangRepairs>(evidence); }

}  // namespace troupe::system_simulation
