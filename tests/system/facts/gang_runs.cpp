#include "tests/system/facts/gang_runs.hpp"

#include <algorithm>

namespace troupe::system_simulation {
namespace {

// Pods without an owner count only for the run in which they succeeded.
bool is_bare(const Pod& pod) {
  return pod.job->owner == Owner::Nobody || (pod.job->owner == Owner::Spark && pod.role == Role::Leader);
}

}  // namespace

std::vector<Demand> Shortfall::demands() const {
  std::vector<Demand> all;
  all.reserve(waiting.size() + missing.size());
  for (const Pod* pod : waiting) all.push_back(Demand::of(*pod));
  all.insert(all.end(), missing.begin(), missing.end());
  return all;
}

void GangRuns::observe(const Pod& pod, PodEvent event) {
  const Job& job = *pod.job;
  if (pod.placeholder || job.gang == GangKind::None) return;
  GangRun& run = runs_[&job];
  if (event == PodEvent::Bound) {
    if (!run.is_open()) {
      const bool is_bound = (run.is_fresh || job.indivisible()) && !may_fall_back(job);
      run = {
          .started = world_.now(), .decided = world_.faults().known_before(), .is_bound = is_bound, .is_fresh = false};
    }
    if (!shortfall_of(job).empty()) return;
    run.was_whole = true;
    run.lost = never;
  } else if (event == PodEvent::Left && running(job) == 0) {
    const auto is_active = [&](const Pod& each) { return is_member_of(each, job) && each.active(); };
    run = {.is_fresh = run.is_fresh || std::ranges::none_of(world_.pods(), is_active)};
  } else if (event == PodEvent::Left && run.was_whole && run.lost == never && !shortfall_of(job).empty()) {
    run.lost = world_.now();
  }
}

std::vector<const Job*> GangRuns::gangs() const {
  std::vector<const Job*> jobs;
  for (const Controller& each : world_.controllers()) {
    if (!each.deleted() && judges(each.job())) jobs.push_back(&each.job());
  }
  return jobs;
}

// In the order of `roles`, and without those behind gates.
std::vector<const Pod*> GangRuns::waiting_members(const Job& job, const std::vector<Role>& roles) const {
  std::vector<const Pod*> members;
  for (const Role role : roles) {
    for (const Pod& pod : world_.pods()) {
      if (is_member_of(pod, job) && pod.role == role && pod.waits() && pod.ungated != never) members.push_back(&pod);
    }
  }
  return members;
}

Shortfall GangRuns::shortfall_of(const Job& job, const std::function<bool(const Pod&)>& counts) const {
  const auto is_present = [&](const Pod& pod) {
    if (pod.ending != Ending::Succeeded) return counts ? counts(pod) : pod.runs();
    return pod.exists() && (!is_bare(pod) || pod.left >= run_of(job).started);
  };
  Shortfall shortfall;
  const auto add = [&](int minimum, const std::vector<Role>& roles) {
    minimum -= static_cast<int>(std::ranges::count_if(world_.pods(), [&](const Pod& pod) {
      return is_member_of(pod, job) && std::ranges::count(roles, pod.role) > 0 && is_present(pod);
    }));
    for (const Pod* pod : waiting_members(job, roles)) {
      if (minimum-- > 0) shortfall.waiting.push_back(pod);
    }
    const Demand missing{&job, job.size_of(roles.front()), job.plain_groups ? Needs() : job.needs};
    for (; minimum > 0; --minimum) shortfall.missing.push_back(missing);
  };
  if (job.has_role_minimums()) {
    add(1, {Role::Leader});
    add(job.minimum - 1, {Role::Worker});
  } else {
    add(job.minimum, {Role::Worker, Role::Leader});
  }
  return shortfall;
}

bool GangRuns::shares_with_gang(const Job& job) const {
  return charges_.shares_application(job) && std::ranges::any_of(world_.controllers(), [&](const Controller& each) {
           return each.job().id == job.id && each.job().gang != GangKind::None;
         });
}

int GangRuns::deleted_successes(const Job& job) const {
  return static_cast<int>(std::ranges::count_if(world_.pods(), [&](const Pod& pod) {
    return is_member_of(pod, job) && pod.ending == Ending::Succeeded && !pod.exists() &&
           (!is_bare(pod) || pod.gone >= run_of(job).decided);
  }));
}

int GangRuns::running(const Job& job) const {
  return static_cast<int>(
      std::ranges::count_if(world_.pods(), [&](const Pod& pod) { return is_member_of(pod, job) && pod.runs(); }));
}

bool GangRuns::has_gated_member(const Job& job, Time created_before) const {
  return std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
    return is_member_of(pod, job) && pod.waits() && pod.ungated == never && pod.created < created_before;
  });
}

int GangRuns::bound_placeholders(const Job& job) const {
  return static_cast<int>(std::ranges::count_if(world_.pods(), [&](const Pod& pod) {
    return is_placeholder_of(pod, job) && pod.runs() && world_.api().nodes().at(pod.node).exists;
  }));
}

// Pods carry their times in whole seconds. The timer starts as a placeholder is placed, and a fault may delay its bind.
bool GangRuns::placeholders_may_have_timed_out(const Job& job) const {
  const Time latest_start = world_.now() - job.placeholder_timeout + std::chrono::seconds(1);
  return job.created <= latest_start && std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
           const Time start = world_.faults().has_struck_since(pod.created) ? pod.created : pod.bound;
           return is_placeholder_of(pod, job) && start <= latest_start && pod.left >= job.created;
         });
}

bool GangRuns::may_fall_back(const Job& job) const {
  return job.gang == GangKind::Soft &&
         (placeholders_may_have_timed_out(job) || world_.api().has_refused_placeholder_of(job) ||
          world_.faults().has_refused_creation_since(job.created));
}

bool GangRuns::has_cluster_changed_since(Time since) const {
  const auto is_new_node = [&](const auto& entry) { return entry.second.changed >= since; };
  const auto is_new_intruder = [&](const Pod& pod) {
    const bool intrudes = !pod.ours() || pod.job->owner == Owner::DaemonSet;
    return intrudes && pod.bound >= since && pod.left >= since;
  };
  // What was there at Troupe's first start is no change.
  since = std::max(since, world_.start() + Duration(1));
  return world_.last_reload() >= since || std::ranges::any_of(world_.api().nodes(), is_new_node) ||
         std::ranges::any_of(world_.pods(), is_new_intruder);
}

bool GangRuns::is_disturbed_since(const Job& job, Time since) const {
  const auto is_lost = [&](const Pod& pod) {
    if (pod.active() || pod.left < since) return false;
    if (is_placeholder_of(pod, job)) return pod.ending != Ending::DeletedByTroupe || pod.marked_as_victim;
    return is_member_of(pod, job);
  };
  return has_cluster_changed_since(since) || std::ranges::any_of(world_.pods(), is_lost);
}

bool GangRuns::may_preempt(const Pod& pod) const {
  if (!pod.ours()) return false;
  const std::optional<Charge> charge = charges_.of(pod);
  const auto has_guarantee = [&](const Queues& queues) {
    return std::ranges::any_of(queues.by_path, [&](const auto& entry) {
      const bool allows = entry.second.guaranteed != Amount() || entry.second.preempts_within;
      return allows && (!charge || is_within(charge->queue, entry.first));
    });
  };
  return pod.job->owner == Owner::DaemonSet || world_.any_queues_since(pod.job->created, has_guarantee);
}

bool GangRuns::is_overtaken_since(const Job& job, Time since) const {
  return std::ranges::any_of(world_.pods(), [&](const Pod& pod) {
    if (pod.job == &job || pod.bound < since || pod.left < since) return false;
    return pod.job->priority > job.priority || may_preempt(pod);
  });
}

}  // namespace troupe::system_simulation
