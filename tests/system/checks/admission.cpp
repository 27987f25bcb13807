#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// A pod runs only in a queue that admits it and within that queue's limits, and is rejected only for a cause.
class Admission final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    if (event == PodEvent::Bound && pod.ours()) check_bind(pod);
    if (event == PodEvent::Left && pod.ending == Ending::FailedByTroupe && pod.failure != "ResourceReservationTimeout")
      check_rejection(pod);
  }

 private:
  void check_bind(const Pod& pod) {
    const Job& job = *pod.job;
    if (!charges.shares_application(job)) {
      const auto admits = [&](const Queues& queues) { return !queues.leaf_for(job).empty(); };
      require(world.any_queues_since(first_use_of_id(job), admits), "admitted", pod.name,
              "runs, but no queue admits it");
    }
    const std::optional<Charge> charge = charges.of(pod);
    if (!charge || world.last_reload() >= world.faults().known_before()) return;
    // A member takes over the quota that a placeholder or a lost member held before the reload.
    const auto held_quota = [&](const Pod& each) {
      return have_one_id(*each.job, job) && (each.placeholder || each.job->indivisible()) &&
             each.bound < world.last_reload();
    };
    if (any_pod(held_quota)) return;
    for (const Limit& limit : charges.limits_of(*charge)) {
      Amount room = limit.max;
      for (const Pod& other : world.pods()) {
        if (&other != &pod && charges.surely_counts(other, limit) && !has_outlived_its_gang(other)) room -= other.size;
      }
      require(pod.size.fits_in(room), world.last_kill() == Time() ? "quota" : "quota-across-restart", pod.name,
              "is bound beyond a maximum of its queue or user");
    }
  }

  // The placeholder of a gang that has timed out is about to be deleted, and belongs to no application.
  bool has_outlived_its_gang(const Pod& pod) const {
    return pod.placeholder && any_pod([&](const Pod& member) {
             return member.job == pod.job && member.ending == Ending::FailedByTroupe && member.left >= pod.created;
           });
  }

  void check_rejection(const Pod& pod) {
    const Job& job = *pod.job;
    require(!job.restarts_always(), "rejection-is-cheap", pod.name,
            "is failed, though its controller replaces it at once");
    const auto rejects = [&](const Queues& queues) {
      const std::string leaf = queues.leaf_for(job);
      return leaf.empty() || (job.gang != GangKind::None && std::ranges::any_of(queues.by_path, [&](const auto& entry) {
                                return is_within(leaf, entry.first) && !job.size_of_minimum().fits_in(entry.second.max);
                              }));
    };
    const Time since = std::min(pod.created, world.faults().known_before());
    require(charges.shares_application(job) || world.any_queues_since(since, rejects), "rejection-has-cause", pod.name,
            "is rejected, though its queue admits it");
  }

  Time first_use_of_id(const Job& job) const {
    const auto is_related = [&](const Controller& each) {
      const Job& other = each.job();
      return other.id == job.id && other.ns == job.ns && other.user == job.user && other.queue == job.queue;
    };
    return std::ranges::find_if(world.controllers(), is_related)->job().created;
  }
};

}  // namespace

CheckPtr check_admission(const Evidence& evidence) { return std::make_unique<Admission>(evidence); }

}  // namespace troupe::system_simulation
