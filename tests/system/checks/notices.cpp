#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "tests/system/checks/check.hpp"
#include "tests/system/facts/forgetting.hpp"
#include "tests/system/facts/preemptor.hpp"

namespace troupe::system_simulation {
namespace {

// A victim gets its queue's notice in full. Then it goes, unless it is no longer needed.
class EvictionNotices final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    if (event == PodEvent::Noticed) {
      const auto [earlier, is_new] = noticed_.try_emplace(&pod, world.now());
      if (!is_new) check_renewal(pod, std::exchange(earlier->second, world.now()));
    } else if (event == PodEvent::Spared) {
      noticed_.erase(&pod);
      ++outcome.coverage["an eviction was called off"];
    } else if (event == PodEvent::Left && pod.ending == Ending::DeletedByTroupe && !pod.placeholder) {
      check_deletion(pod);
    }
  }

 private:
  // An eviction that is called off may at once be needed again, for another ask. A restart alone is no such cause.
  void check_renewal(const Pod& pod, Time noticed) {
    const auto has_moved = [&](const Pod& each) {
      return std::ranges::any_of(std::array{each.created, each.bound, each.left, each.freed},
                                 [&](Time time) { return time != never && time >= world.last_kill() - patience; });
    };
    if (world.last_kill() < noticed || gangs.has_cluster_changed_since(noticed) || any_pod(has_moved)) return;
    const bool was_cut_short = world.last_kill() <= noticed + nomination_delay &&
                               (pod.job->indivisible() || restart_may_forget_preemptor(world));
    require(was_cut_short || world.faults().has_struck_since(noticed), "notice-outlasts-restart", pod.name,
            "gets another time of eviction");
  }

  void check_deletion(const Pod& pod) {
    const Job& job = *pod.job;
    const std::optional<Charge> charge = charges.of(pod);
    // A gang that is below its minimum does no work that a notice would save.
    if (!charge || pod.node.empty() || !job.max_runtime.empty() || (job.indivisible() && has_lost_member(job))) return;
    const Duration notice = world.queues().effective(charge->queue).notice;
    const auto differs = [&](const Queues& queues) { return queues.effective(charge->queue).notice != notice; };
    if (notice == Duration() || world.any_queues_since(pod.bound, differs)) return;
    // A new process has the time only in whole seconds, and a fault may delay the annotation.
    const Duration slack = std::chrono::milliseconds(world.last_kill() >= pod.noticed ? 1500 : 500);
    const bool is_in_full = pod.noticed != never && (world.now() - pod.noticed >= notice - slack ||
                                                     world.faults().has_struck_since(pod.noticed - notice));
    if (world.last_kill() >= pod.noticed) ++outcome.coverage["notice-outlasts-restart"];
    require(pod.evict_at <= world.now() && is_in_full, "notice-is-given", pod.name,
            "is deleted without its full notice");
  }

  bool has_lost_member(const Job& job) const {
    return !gangs
                .shortfall_of(job,
                              [this](const Pod& pod) {
                                return pod.runs() || (pod.ending == Ending::DeletedByTroupe &&
                                                      pod.left >= world.faults().known_before());
                              })
                .empty();
  }

  void compare(const Scene& /*before*/, const Scene& scene) override {
    for (const PodState& state : scene.pods) {
      if (state.stage != Stage::Noticed) continue;
      const Pod& pod = *state.pod;
      // A new process gives the asks 5 s to claim the room.
      if (!pod.marked_as_victim && scene.time < world.process().started() + short_rest) continue;
      require_soon(!pod.marked_as_victim && pod.evict_at > scene.time, "victim-goes", pod,
                   "is a victim, but is not deleted");
      if (scene.is_clear && !pod.placeholder && pod.evict_at != never &&
          !(pod.job->indivisible() && has_lost_member(*pod.job)))
        require_soon(is_needed(scene, state), "notice-is-called-off", pod,
                     "is to be evicted, but nobody needs its room");
    }
  }

  static bool is_needed(const Scene& scene, const PodState& victim) {
    const Job& job = *victim.pod->job;
    const bool goes_whole = job.indivisible() && scene.lacking_members(job) > 0;
    const Scene spared = scene.with(scene.pods_that([&](const PodState& each) {
      return each.stage == Stage::Noticed && (each.pod == victim.pod || (goes_whole && each.pod->job == &job));
    }),
                                    Stage::Running);
    const auto loses_room = [&](const PodState& each) {
      return each.stage == Stage::Nominated &&
             !spared.with({each.pod}, Stage::Waiting).fits({each.pod}, {each.node}, Certainty::Possibly);
    };
    return is_above_lowered_maximum(spared, victim) || std::ranges::any_of(spared.pods, loses_room);
  }

  std::map<const Pod*, Time> noticed_;
};

}  // namespace

CheckPtr check_notices(const Evidence& evidence) { return std::make_unique<EvictionNotices>(evidence); }

}  // namespace troupe::system_simulation
