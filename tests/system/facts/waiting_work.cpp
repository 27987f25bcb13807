#include "tests/system/facts/waiting_work.hpp"

#include <algorithm>
#include <set>

namespace troupe::system_simulation {
namespace {

class WorkLister {
 public:
  WorkLister(const World& world, const Charges& charges, const GangRuns& gangs)
      : world_(world), charges_(charges), gangs_(gangs) {}

  std::vector<WaitingWork> list() && {
    for (const Controller& each : world_.controllers()) add_job(each.job());
    return std::move(work_);
  }

 private:
  std::vector<const Pod*> waiting_pods(const Job& job, bool placeholders) const {
    std::vector<const Pod*> pods;
    for (const Pod& pod : world_.pods()) {
      if (pod.job == &job && pod.ours() && pod.placeholder == placeholders && pod.waits() && pod.ungated != never)
        pods.push_back(&pod);
    }
    return pods;
  }

  void add_job(const Job& job) {
    const std::vector<const Pod*> members = waiting_pods(job, false);
    const std::vector<const Pod*> placeholders = waiting_pods(job, true);
    if (members.empty() && placeholders.empty()) return;
    if (members.empty() || gangs_.shares_with_gang(job) || is_going_whole(job) ||
        (job.has_task_groups() && gangs_.has_gated_member(job))) {
      work_.push_back({&job});
      return;
    }
    const Shortfall shortfall = job.gang == GangKind::None ? Shortfall() : gangs_.shortfall_of(job);
    const GangRun run = gangs_.run_of(job);
    if (!placeholders.empty() && is_always(false, *members.front()) && !may_have_given_up_placeholders(job)) {
      for (const Pod* pod : placeholders) add({&job, {pod}}, {Demand::of(*pod)});
    } else if (shortfall.empty() || (run.is_open() && !job.indivisible())) {
      for (const Pod* pod : members) add({&job, {pod}}, {Demand::of(*pod)});
    } else {
      add_gang(job, shortfall, run);
      // Placeholders that are placed one by one may hold room for a gang that never fits.
      if (!placeholders.empty() && !is_always(true, *members.front())) work_.back().could_ever_run = Answer::Open;
    }
  }

  void add_gang(const Job& job, const Shortfall& shortfall, const GangRun& run) {
    // A deleted success may still stand for a member that is missing.
    if (shortfall.waiting.empty() ||
        (!shortfall.missing.empty() && gangs_.deleted_successes(job) >= std::ssize(shortfall.missing))) {
      work_.push_back({&job});
      return;
    }
    WaitingWork& work = add({&job, shortfall.waiting, true}, shortfall.demands());
    const bool may_go_singly = gangs_.may_fall_back(job) || run.is_open() || (!job.indivisible() && !run.is_fresh);
    if (may_go_singly) {
      work.could_ever_run = work.is_admitted = Answer::Open;
      if (work.has_room == Answer::No) work.has_room = Answer::Open;
    }
    if (shortfall.missing.empty()) return;
    if (!job.has_task_groups() && !may_go_singly) work.could_ever_run = work.is_admitted = Answer::No;
    // The members that are missing need placeholders, and those may lack the members' needs or be refused.
    if (!job.has_task_groups() || may_go_singly || job.plain_groups || world_.api().has_refused_placeholder_of(job))
      work.has_room = Answer::Open;
  }

  WaitingWork& add(WaitingWork work, const std::vector<Demand>& demands) {
    judge_nodes(work, demands);
    Amount total;
    for (const Demand& demand : demands) total += demand.size;
    if (const std::optional<Charge> charge = charges_.of(*work.pods.front())) judge_limits(work, *charge, total);
    return work_.emplace_back(std::move(work));
  }

  void judge_nodes(WaitingWork& work, const std::vector<Demand>& demands) const {
    const Job& job = *work.job;
    const bool one_zone = job.one_zone && work.is_gang;
    const auto fits_beside = [&](const std::function<bool(const Pod&)>& counts) {
      return Room(world_.api(), counts).fits(demands, one_zone);
    };
    // A single pod may wait for another scheduler's pod to end.
    const auto never_ends = [&](const Pod& pod) {
      return pod.active() && (pod.job->never_ends() || (work.is_gang && !pod.ours()));
    };
    const auto is_own = [&](const Pod& pod) { return GangRuns::is_placeholder_of(pod, job); };
    // Troupe may miss a way to choose or pack members of different sizes. A gang that runs is tied to its zone.
    const bool is_exact = job.needs.near.empty() && (!work.is_gang || job.leader.value_or(job.size) == job.size) &&
                          std::ranges::count(demands, demands.front()) == std::ssize(demands) &&
                          (!job.one_zone || (work.is_gang && gangs_.running(job) == 0));
    if (!fits_beside(never_ends)) work.could_ever_run = Answer::No;
    if (!fits_beside(
            [&](const Pod& pod) { return pod.active() && (!is_own(pod) || work.pods.front()->placeholder); })) {
      // A new node has no peers.
      if (job.needs.near.empty()) work.has_room = Answer::No;
    } else if (is_exact && fits_beside([&](const Pod& pod) { return !work.is_gang || !is_own(pod); })) {
      work.has_room = Answer::Yes;
    }
  }

  Amount headroom_of(const Limit& limit, const std::function<bool(const Pod&)>& counts) const {
    Amount headroom = limit.max;
    for (const Pod& pod : world_.pods()) headroom -= counts(pod) ? pod.size : Amount();
    return headroom;
  }

  void judge_limits(WaitingWork& work, const Charge& charge, Amount total) const {
    if (charge.queue.empty()) {
      work.could_ever_run = work.is_admitted = Answer::No;
      return;
    }
    const Job& job = *work.job;
    const bool has_placeholders = gangs_.bound_placeholders(job) > 0 && !work.pods.front()->placeholder;
    const Answer may_start = may_start_application(job, charge);
    work.is_admitted = may_start;
    work.fits_limits = may_start == Answer::Yes;
    if (world_.queues().by_path.at(charge.queue).max_applications > 0)
      work.is_admitted = std::min(work.is_admitted, Answer::Open);
    for (const Limit& limit : charges_.limits_of(charge)) {
      const auto fits_beside = [&](const std::function<bool(const Pod&)>& counts) {
        return total.fits_in(headroom_of(limit, counts));
      };
      const bool is_too_large = job.gang != GangKind::None && !job.size_of_minimum().fits_in(limit.max);
      const auto is_rival = [&](const Pod& pod) {
        return charges_.may_count(pod, limit) && std::ranges::count(work.pods, &pod) == 0;
      };
      if (!total.fits_in(limit.max) && !has_placeholders) work.could_ever_run = Answer::No;
      if (is_too_large || !fits_beside(is_rival)) work.is_admitted = std::min(work.is_admitted, Answer::Open);
      if (is_too_large || !fits_beside([&](const Pod& pod) { return pod.holds_room() && is_rival(pod); }))
        work.fits_limits = false;
      if (!has_placeholders &&
          !fits_beside([&](const Pod& pod) { return pod.active() && charges_.surely_counts(pod, limit); }))
        work.is_admitted = Answer::No;
    }
  }

  Answer may_start_application(const Job& job, const Charge& charge) const {
    const auto allowed = static_cast<std::size_t>(world_.queues().by_path.at(charge.queue).max_applications);
    if (allowed == 0) return Answer::Yes;
    const Limit queue{charge.queue};
    std::set<std::string> surely_running;
    std::set<const Job*> maybe_running;
    bool has_started = job.id.empty();
    for (const Pod& pod : world_.pods()) {
      const bool is_own = pod.job == &job || (!job.id.empty() && pod.job->id == job.id);
      has_started |= is_own && pod.bound != never;
      if (pod.job != &job && charges_.may_count(pod, queue)) maybe_running.insert(pod.job);
      if (!is_own && !pod.placeholder && charges_.surely_counts(pod, queue)) surely_running.insert(pod.job->id);
    }
    if (maybe_running.size() < allowed) return Answer::Yes;
    return surely_running.size() >= allowed && !has_started ? Answer::No : Answer::Open;
  }

  bool is_going_whole(const Job& job) const {
    const auto is_noticed = [&](const Pod& pod) { return pod.job == &job && pod.runs() && pod.chosen != never; };
    return job.indivisible() && std::ranges::any_of(world_.pods(), is_noticed) &&
           !gangs_.shortfall_of(job, [](const Pod& pod) { return pod.runs() && pod.chosen == never; }).empty();
  }

  // Whether the gang has been placed whole, or one by one, under every configuration that it has seen.
  bool is_always(bool whole, const Pod& member) const {
    const Job& job = *member.job;
    if (job.one_zone || job.prefers_one_zone) return whole;
    const std::optional<Charge> charge = charges_.of(member);
    return charge && !world_.any_queues_since(job.created, [&](const Queues& queues) {
      return !queues.by_path.contains(charge->queue) || queues.by_path.at(charge->queue).whole != whole;
    });
  }

  // Such a gang waits whole in any queue.
  bool may_have_given_up_placeholders(const Job& job) const {
    // Those that went for a scheduling gate, or with a run that timed out, come back.
    const auto went_for_a_gate = [&](const Pod& placeholder) {
      return std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
        return is_member_of(pod, job) && pod.created <= placeholder.left && placeholder.left < pod.ungated &&
               job.minimum == job.pods;
      });
    };
    const auto has_timed_out = [&](const Pod& placeholder) {
      return std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
        return is_member_of(pod, job) && pod.failure == "ResourceReservationTimeout" && placeholder.created < pod.left;
      });
    };
    return world_.api().has_refused_placeholder_of(job) || world_.faults().has_refused_creation_since(job.created) ||
           std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
             return pod.job == &job && pod.placeholder && pod.ending == Ending::DeletedByTroupe &&
                    !went_for_a_gate(pod) && !has_timed_out(pod);
           });
  }

  const World& world_;
  const Charges& charges_;
  const GangRuns& gangs_;
  std::vector<WaitingWork> work_;
};

}  // namespace

std::vector<WaitingWork> waiting_work(const World& world, const Charges& charges, const GangRuns& gangs) {
  return WorkLister(world, charges, gangs).list();
}

}  // namespace troupe::system_simulation
