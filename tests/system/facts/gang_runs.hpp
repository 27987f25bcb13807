#pragma once

#include <functional>
#include <map>
#include <vector>

#include "tests/system/facts/charges.hpp"
#include "tests/system/facts/room.hpp"

namespace troupe::system_simulation {

// What a gang lacks to reach its minimum.
struct Shortfall {
  bool empty() const { return waiting.empty() && missing.empty(); }
  std::vector<Demand> demands() const;

  std::vector<const Pod*> waiting;  // the smallest and oldest members that would do
  std::vector<Demand> missing;      // members that do not exist, or have a gate
};

// A run of a gang lasts from the bind of a member while none runs, until none runs again.
struct GangRun {
  bool is_open() const { return started != never; }

  Time started = never;
  Time decided{};          // Troupe started the run in the knowledge of all that happened before this time
  bool is_bound = false;   // by the promise to start whole
  bool was_whole = false;  // has reached its minimum
  Time lost = never;       // when it fell below its minimum, unless it has recovered
  bool is_fresh = true;    // the next run is a new start, and not the replacement of a divisible gang's pods
};

// Follows each gang through its runs.
class GangRuns final : public Observer {
 public:
  GangRuns(const World& world, const Charges& charges) : world_(world), charges_(charges) {}

  void observe(const Pod& pod, PodEvent event) override;

  // Whether it is a gang, and the only job of its application.
  bool judges(const Job& job) const { return job.gang != GangKind::None && !charges_.shares_application(job); }
  bool shares_with_gang(const Job& job) const;
  std::vector<const Job*> gangs() const;
  GangRun run_of(const Job& job) const { return runs_.contains(&job) ? runs_.at(&job) : GangRun(); }

  // Succeeded members count, and those that run unless `counts` says which others do.
  Shortfall shortfall_of(const Job& job, const std::function<bool(const Pod&)>& counts = nullptr) const;
  int running(const Job& job) const;
  // The succeeded members that were deleted. They go on counting, unless a restart forgets them.
  int deleted_successes(const Job& job) const;
  bool has_gated_member(const Job& job, Time created_before = never) const;
  // Placeholders pass from one job to the next with its ID.
  static bool is_placeholder_of(const Pod& pod, const Job& job) {
    return pod.placeholder && have_one_id(*pod.job, job);
  }
  int bound_placeholders(const Job& job) const;
  bool placeholders_may_have_timed_out(const Job& job) const;
  bool may_fall_back(const Job& job) const;

  // Whether anything that no scheduler controls may have taken room or members from the gang since then.
  bool is_disturbed_since(const Job& job, Time since) const;
  // The same for room alone.
  bool has_cluster_changed_since(Time since) const;
  // Whether a pod that may take the room of a waiting gang has waited at any time since then.
  bool is_overtaken_since(const Job& job, Time since) const;
  bool may_preempt(const Pod& pod) const;

 private:
  std::vector<const Pod*> waiting_members(const Job& job, const std::vector<Role>& roles) const;

  const World& world_;
  const Charges& charges_;
  std::map<const Job*, GangRun> runs_;
};

inline bool is_member_of(const Pod& pod, const Job& job) { return pod.job == &job && !pod.placeholder; }

}  // namespace troupe::system_simulation
