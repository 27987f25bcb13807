#include <algorithm>
#include <set>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// A gang starts whole, in each of its runs and across a restart.
class GangStarts final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    const Job& job = *pod.job;
    if (event != PodEvent::Bound || pod.placeholder || !gangs.judges(job) || gangs.running(job) > 1) return;
    const GangRun run = gangs.run_of(job);
    if (run.started != world.now() || gangs.is_disturbed_since(job, run.decided)) return;
    if (run.is_bound) {
      require(has_room_for_the_rest(job), rule_for_start_of(job), job.name, "starts without room for its minimum");
    } else if (gangs.may_fall_back(job) && !has_run_before(job) && !has_room_for_the_rest(job)) {
      fallen_back_.insert(&job);
    }
  }

  void at_rest(Duration, const std::vector<WaitingWork>& waiting) override {
    for (const Job* job : gangs.gangs()) {
      const GangRun run = gangs.run_of(*job);
      if (fallen_back_.erase(job) > 0) check_warning(*job);
      if (!run.is_bound || gangs.is_disturbed_since(*job, run.decided)) continue;
      check_completion(*job, run);
      check_topology(*job, run, waiting.empty());
    }
  }

 private:
  bool has_run_before(const Job& job) const {
    return any_pod(
        [&](const Pod& pod) { return have_one_id(*pod.job, job) && !pod.placeholder && pod.bound < world.now(); });
  }

  const char* rule_for_start_of(const Job& job) const {
    if (world.api().has_refused_placeholder_of(job)) return "start-despite-refusal";
    return has_run_before(job) ? "start-of-later-run" : "start";
  }

  bool has_room_for_the_rest(const Job& job) const {
    Shortfall shortfall = gangs.shortfall_of(job);
    for (int count = gangs.deleted_successes(job); count > 0 && !shortfall.missing.empty(); --count)
      shortfall.missing.pop_back();
    // No placeholder stands for a member that exists behind a gate.
    const Time known = std::max(world.faults().known_before(), job.created + Duration(1));
    if (!shortfall.missing.empty() && !job.has_role_minimums() && gangs.has_gated_member(job, known)) return false;
    Room room(world.api(), [&](const Pod& pod) { return !GangRuns::is_placeholder_of(pod, job); });
    if (std::ssize(shortfall.missing) > gangs.bound_placeholders(job)) return false;
    // A member that is still to come is promised a placeholder on a live node, which may since have been closed.
    for (const Pod& pod : world.pods()) {
      const bool stands_for_one = GangRuns::is_placeholder_of(pod, job) && pod.runs() && !shortfall.missing.empty();
      const Node* node = stands_for_one ? &world.api().nodes().at(pod.node) : nullptr;
      if (node != nullptr && node->exists && node->changed >= pod.bound && (node->cordoned || node->tainted))
        shortfall.missing.pop_back();
    }
    return room.fits(shortfall.demands());
  }

  void check_completion(const Job& job, const GangRun& run) {
    // A member whose bind is refused is a lost member. Only an indivisible gang holds its room, and not against all.
    if (world.faults().has_refused_bind_since(run.decided) &&
        (!job.indivisible() || gangs.is_overtaken_since(job, run.decided)))
      return;
    const Shortfall shortfall = gangs.shortfall_of(job);
    const bool timed_out = gangs.placeholders_may_have_timed_out(job);
    const auto is_excused = [&](const Pod* pod) {
      return pod->ungated >= run.decided && (timed_out || job.plain_groups);
    };
    const bool complete =
        std::ranges::all_of(shortfall.waiting, is_excused) &&
        (timed_out || std::ssize(shortfall.missing) <= gangs.bound_placeholders(job) + gangs.deleted_successes(job));
    require(complete, rule_for_completion_of(job, run), job.name, "has started, and stays below its minimum");
  }

  const char* rule_for_completion_of(const Job& job, const GangRun& run) const {
    if (world.api().has_refused_placeholder_of(job)) return "start-despite-refusal";
    return world.last_kill() >= run.started ? "start-across-restart" : "start-completes";
  }

  void check_topology(const Job& job, const GangRun& run, bool nothing_waits) {
    if (!job.one_zone && !job.prefers_one_zone) return;
    std::set<std::string> zones;
    std::vector<Demand> members;
    for (const Pod& pod : world.pods()) {
      if (!is_member_of(pod, job) || !pod.runs()) continue;
      zones.insert(world.api().nodes().at(pod.node).zone);
      members.push_back(Demand::of(pod));
    }
    if (job.plain_groups || gangs.placeholders_may_have_timed_out(job)) return;
    if (job.one_zone) require(zones.size() == 1, "topology", job.name, "runs in several zones");
    const auto made_room = [&](const Pod& pod) { return pod.job != &job && !pod.active() && pod.freed >= run.decided; };
    if (job.one_zone || job.leader || !nothing_waits || any_pod(made_room) || world.last_kill() >= run.decided) return;
    if (world.faults().has_struck_since(run.decided) || any_pod([&](const Pod& pod) {
          return pod.job != &job && pod.bound >= run.decided && pod.created <= run.started;
        }))
      return;
    Room room(world.api(), [&](const Pod& pod) { return pod.job != &job; });
    require(zones.size() == 1 || std::ssize(members) != job.minimum || !room.fits(members, true), "preferred-topology",
            job.name, "runs in several zones, though one would do");
  }

  // Events are not kept across a restart, nor repeated after a refusal.
  void check_warning(const Job& job) {
    if (world.last_kill() >= job.created || world.faults().has_struck_since(job.created)) return;
    require(any_pod([&](const Pod& pod) { return pod.job == &job && pod.warned; }), "fallback-warning", job.name,
            "has fallen back to one by one without a Warning");
  }

  std::set<const Job*> fallen_back_;
};

}  // namespace

CheckPtr check_gang_starts(const Evidence& evidence) { return std::make_unique<GangStarts>(evidence); }

}  // namespace troupe::system_simulation
