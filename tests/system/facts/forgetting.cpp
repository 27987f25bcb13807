#include "tests/system/facts/forgetting.hpp"

#include <algorithm>
#include <set>

#include "tests/system/facts/scene.hpp"

namespace troupe::system_simulation {
namespace {

// An application without a bound pod is admitted anew, by its oldest pod and the present configuration.
bool may_forget_admission(const Job& job, const World& world, const Charges& charges) {
  const auto runs = [&](const Pod& pod) { return have_one_id(*pod.job, job) && !pod.placeholder && pod.runs(); };
  const auto has_left = [&](const Pod& pod) { return pod.job == &job && !pod.placeholder && !pod.active(); };
  const bool shares = charges.shares_application(job) || job.id.empty();
  if (job.has_task_groups() && world.last_reload() > job.created) return true;  // whether its queue is whole
  return std::ranges::none_of(world.pods(), runs) &&
         (shares || world.last_reload() > job.created || std::ranges::any_of(world.pods(), has_left));
}

// A gang counts as first from its creation, which is wrong if it had to wait for another gang or for more nodes.
bool may_forget_since_when_first(const Job& gang, const World& world, const GangRuns& gangs) {
  const auto is_change_of_other_gang = [&](const Pod& pod) {
    const auto is_later = [&](Time time) { return time != never && time > gang.created; };
    return pod.job->gang != GangKind::None && ((pod.job != &gang && is_later(pod.bound)) || is_later(pod.left));
  };
  return gangs.has_cluster_changed_since(gang.created + Duration(1)) ||
         std::ranges::any_of(world.pods(), is_change_of_other_gang);
}

// The placements that were not bound yet are decided again, and the others may have changed which room a gang holds.
bool may_have_cut_placements_short(const World& world) {
  return std::ranges::any_of(world.pods(), [&](const Pod& pod) {
    return pod.ours() && pod.bound <= world.last_kill() && pod.bound + write_delay >= world.last_kill();
  });
}

// Pods carry their creation in whole seconds, and the newest is the first victim.
bool may_forget_order_of_victims(const World& world) {
  return std::ranges::any_of(world.pods(), [&](const Pod& pod) {
    return pod.runs() && std::ranges::any_of(world.pods(), [&](const Pod& other) {
             return other.runs() && other.job != pod.job &&
                    in_whole_seconds(other.created) == in_whole_seconds(pod.created);
           });
  });
}

}  // namespace

bool restart_may_forget_preemptor(const World& world) {
  const Time kill = world.last_kill();
  return std::ranges::any_of(world.pods(), [&](const Pod& victim) {
    const auto is_just_before_kill = [&](Time chosen) { return chosen <= kill && kill <= chosen + nomination_delay; };
    if (std::ranges::none_of(victim.ever_chosen, is_just_before_kill)) return false;
    std::set<const Job*> waiting;
    for (const Pod& pod : world.pods()) {
      const bool has_waited = pod.created <= world.process().started() && std::min(pod.bound, pod.left) >= kill;
      const bool is_rival = pod.job != victim.job || pod.bound <= later(world.process().started(), nomination_delay);
      if (has_waited && pod.ours() && is_rival) waiting.insert(pod.job);
    }
    return waiting.size() > 1;
  });
}

bool restart_has_rounded_a_clock(const World& world, const Charges& charges) {
  return std::ranges::any_of(world.pods(), [&](const Pod& pod) {
    const std::optional<Charge> charge =
        pod.chosen != never && pod.bound < world.last_kill() ? charges.of(pod) : std::nullopt;
    if (!charge) return false;
    const Duration early = pod.bound + world.queues().effective(charge->queue).min_runtime - pod.chosen;
    return early > Duration() && early < std::chrono::seconds(1);
  });
}

bool restart_may_forget(const World& world, const Charges& charges, const GangRuns& gangs) {
  if (restart_may_forget_preemptor(world) || may_forget_order_of_victims(world)) return true;
  return std::ranges::any_of(world.pods(), [&](const Pod& pod) {
    if (!pod.waits()) return false;
    const Job& job = *pod.job;
    const auto is_rival = [&](const Pod& other) { return other.waits() && other.job != &job; };
    const bool may_be_first =
        job.gang != GangKind::None && gangs.running(job) == 0 && std::ranges::any_of(world.pods(), is_rival);
    return may_forget_admission(job, world, charges) ||
           (may_be_first && (may_forget_since_when_first(job, world, gangs) || may_have_cut_placements_short(world)));
  });
}

}  // namespace troupe::system_simulation
