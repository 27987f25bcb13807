#include "tests/system/facts/charges.hpp"

#include <algorithm>

namespace troupe::system_simulation {
namespace {

bool falls_under(const Charge& charge, const Limit& limit) {
  return is_within(charge.queue, limit.queue) && (limit.user.empty() || limit.user == charge.user);
}

}  // namespace

void Charges::observe(const Pod& pod, PodEvent event) {
  if (event == PodEvent::Bound && pod.ours()) of_bound_[pod.index] = of(pod);
  if (event != PodEvent::Created || pod.placeholder || pod.job->id.empty()) return;
  const Job& job = *pod.job;
  for (const Pod& each : world_.pods()) {
    const Job& other = *each.job;
    if (&other == &job || other.id != job.id || each.placeholder || each.freed != never) continue;
    // An application keeps the terms of its first pod, which may be another job's and may have gone.
    const auto lets_it_join = [&](const Controller& controller) {
      const Job& first = controller.job();
      if (&first != &other && (&first == &job || !shares_application(other) || !have_one_id(first, other)))
        return false;
      const bool same_terms = first.user == job.user && first.queue == job.queue;
      // Terminating pods keep their application open only to a pod that defines no gang and asks for the same.
      const bool is_open = each.active() || (job.gang == GangKind::None && first.gang != GangKind::None && same_terms);
      return is_open && (other.ns == job.ns || same_terms);
    };
    if (std::ranges::any_of(world_.controllers(), lets_it_join))
      shared_.insert({{job.ns, job.id}, {other.ns, other.id}});
  }
}

std::optional<Charge> Charges::of(const Pod& pod) const {  // NOLINT(misc-no-recursion)
  if (const auto bound = of_bound_.find(pod.index); bound != of_bound_.end()) {
    return bound->second && has_lost_its_queue(pod, *bound->second) ? std::nullopt : bound->second;
  }
  // A pod joins those with its ID that run already, whatever it asks for and whatever has been reloaded.
  for (const Pod& earlier : world_.pods()) {
    if (earlier.placeholder || !earlier.runs() || earlier.bound >= pod.created || pod.job->id.empty()) continue;
    if (!pod.placeholder && have_one_id(*earlier.job, *pod.job)) return of(earlier);
  }
  return shares_application(*pod.job) ? std::nullopt : own_charge(*pod.job);
}

bool Charges::has_lost_its_queue(const Pod& pod, const Charge& charge) const {
  return world_.any_queues_since(pod.job->created,
                                 [&](const Queues& queues) { return !queues.by_path.contains(charge.queue); });
}

// The application may have begun at any time since the first job with this ID.
std::optional<Charge> Charges::own_charge(const Job& job) const {
  Time since = job.created;
  for (const Controller& each : world_.controllers()) {
    if (!job.id.empty() && each.job().id == job.id) since = std::min(since, each.job().created);
  }
  const std::string leaf = world_.queues().leaf_for(job);
  const auto differs = [&](const Queues& queues) {
    const std::string other = queues.leaf_for(job);
    return other != leaf && !other.empty();
  };
  return world_.any_queues_since(since, differs) ? std::nullopt : std::optional(Charge{leaf, job.user});
}

std::vector<Limit> Charges::limits_of(const Charge& charge) const {
  std::vector<Limit> limits;
  for (const auto& [path, queue] : world_.queues().by_path) {
    if (!is_within(charge.queue, path)) continue;
    if (queue.max.cpu != Amount::unlimited) limits.push_back({path, "", queue.max});
    if (queue.user_max.cpu != Amount::unlimited) limits.push_back({path, charge.user, queue.user_max});
  }
  return limits;
}

// A pod stops counting when its node is lost.
bool Charges::surely_counts(const Pod& pod, const Limit& limit) const {
  if (!pod.ours() || !pod.holds_room()) return false;
  const Node& node = world_.api().nodes().at(pod.node);
  const std::optional<Charge> charge = of(pod);
  return node.exists && node.lost < pod.bound && charge && falls_under(*charge, limit);
}

bool Charges::may_count(const Pod& pod, const Limit& limit) const {
  if (!pod.ours() || pod.freed != never) return false;
  const std::optional<Charge> charge = of(pod);
  return !charge || falls_under(*charge, limit);
}

}  // namespace troupe::system_simulation
