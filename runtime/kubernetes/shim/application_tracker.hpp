#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/act_keeper.hpp"
#include "runtime/kubernetes/shim/application_grouper.hpp"
#include "runtime/kubernetes/shim/gangs.hpp"
#include "runtime/kubernetes/shim/group_waits.hpp"
#include "runtime/kubernetes/shim/pod_tracker.hpp"

namespace troupe::kube {

// Puts our pods into applications, and submits and removes those applications in the core.
class ApplicationTracker {
 public:
  ApplicationTracker(Context& context, const PodTracker& pods, Gangs& gangs, PodTerminator& terminator,
                     GroupWaits& group_waits)
      : context_(context), pods_(pods), gangs_(gangs), terminator_(terminator), group_waits_(group_waits) {}

  // Adds each of these pods to an application or takes it out, as its state requires.
  void assign_pods(const std::vector<TrackedPodPtr>& pods);
  void reconcile(TrackedApplication& app);
  // Call it at the end of a request: an application's removal must follow the releases of its pods. Returns whether new
  // applications take their names, which needs another request.
  bool send_removals();
  void handle_acts_change() { acts_.handle_map_change(); }
  void handle(const ApplicationVerdict& verdict);
  void handle(const StateChange& change);
  // If the pod may not run where it was placed, this makes its ask stale.
  void handle(const TrackedPodPtr& tracked, const Placed& placed);

  // Looks again at waiting gangs, and lets all pods whose application was rejected try again.
  void handle_reload();
  void retry_rejected_in(const std::string& ns);

 private:
  // Whether the pod should be in an application now.
  bool belongs(const TrackedPod& tracked) const;
  bool waits_for_groups(Newcomer& newcomer);
  bool waits_for_groups(const TrackedApplication& app);
  void join_in_order(std::vector<Newcomer>& joining);
  void join(Newcomer& newcomer);
  void join_as_placeholder(const TrackedPodPtr& tracked, TrackedApplication& app);
  TrackedApplication& application_for_placeholder(Newcomer& newcomer);
  TrackedApplication& start_application(Newcomer& first);
  void leave(const TrackedPodPtr& tracked);
  void reject(const TrackedPodPtr& tracked, const std::string& why);
  bool reject_if_superseded(const TrackedPodPtr& tracked, const Pod& originator);
  void retry(const TrackedPodPtr& tracked);
  void submit(TrackedApplication& app);
  void reconcile_idle(TrackedApplication& app);
  void retire(TrackedApplication& app);
  void end_submission(TrackedApplication& app);

  Context& context_;
  const PodTracker& pods_;
  Gangs& gangs_;
  PodTerminator& terminator_;
  GroupWaits& group_waits_;
  ApplicationGrouper grouper_{context_};
  ActKeeper acts_{context_, pods_, grouper_};
  absl::flat_hash_map<std::string, int> unanswered_;  // verdicts awaited, by application
  std::vector<RemoveApplication> removals_;           // to send at the end of this request
  absl::flat_hash_set<std::string> removed_names_;    // the applications in `removals_`
  std::vector<TrackedApplicationPtr> successors_;     // those that wait for one of the names
  absl::btree_map<std::string, PodSet> rejected_;     // by namespace
  bool has_loaded_ = false;                           // the pods of the first step have joined
};

}  // namespace troupe::kube
