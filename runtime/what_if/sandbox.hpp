#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/engine/gateway.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::what_if {

// What a sandbox takes over from the running scheduler, besides the cluster.
struct Origin {
  SchedulerOptions options;
  Registration registration;  // with a user resolver of its own
  PastUseTables past_use;
  Time time;
  GroupSources group_sources;
  std::vector<ApplicationSummary>
      applications;  // for their reservations, ages and clocks, which a restart would forget
};

// Waits for the running actors, so it must not be called on their threads or the shim's.
Origin origin_of(const Gateway& gateway, const SchedulerOptions& options,
                 const std::string& partition = std::string(default_partition));

// When to make the question's changes. Loading makes searches for victims, and one that has just failed is not repeated
// for a second.
inline Time time_of_changes(const Question& question, const Origin& origin) {
  return origin.time + std::chrono::seconds(question.changes_anything() ? 2 : 0);
}

// A second core, with the real actors and planner, on the calling thread and a virtual clock. It starts empty, as after
// a restart.
class Sandbox final : private NoticeSink {
 public:
  Sandbox(const Origin& origin, KeepGoing keep_going);

  Core& core() { return core_; }
  Time now() const { return core_.now(); }
  // Gives asks the reservations, and applications the places in line and the clocks, that they have in the running
  // scheduler.
  void submit(Request request);
  // Runs the actors until they are quiet, and gives all that they have told the shim since the last call.
  std::vector<Notices> run();
  // Moves the clock to `limit`, or to an earlier timer.
  void sleep_until(Time limit) { core_.advance_to_next_timer(limit - now()); }
  // How far to look ahead: as far as the question says, or else past every delay of the queues.
  Duration horizon_for(const Question& question);

 private:
  // What a restart would forget of an application.
  struct Past {
    Time since;
    std::shared_ptr<const GangClocks> gang_clocks;
    bool has_lost_originator = false;
  };

  void take(Notices notices) override;
  void start_over() override {}
  void fail(const std::string& reason) override { failure_ = reason; }
  void follow_renaming(const Ask& ask);
  void restore(PutAllocation& put);
  void restore(AddApplication& add);
  void restore_originator(Ask& ask, bool waits);

  KeepGoing keep_going_;
  Time start_;
  absl::flat_hash_map<std::string, Past> pasts_;   // by application
  absl::flat_hash_map<std::string, Past> by_ask_;  // the same, by the key of one waiting ask
  absl::flat_hash_map<std::pair<std::string, std::string>, ReservedNode> reservations_;  // by application and key
  absl::flat_hash_set<std::string> false_originators_;                                   // by key
  std::vector<Notices> notices_;
  std::string failure_;
  VirtualCore core_;
};

}  // namespace troupe::what_if
