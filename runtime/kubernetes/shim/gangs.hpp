#pragma once

#include <optional>
#include <string>

#include "runtime/kubernetes/shim/gang_barrier.hpp"
#include "runtime/kubernetes/shim/gated_members.hpp"
#include "runtime/kubernetes/shim/placeholders.hpp"

namespace troupe::kube {

// Whether a real pod is no member of its application's gang, because neither it nor the originator declares one.
bool is_outside_gang(const TrackedPod& tracked, const Store& store);

// Takes each gang through its stages, and keeps the core's rules for it up to date.
class Gangs {
 public:
  Gangs(Context& context, Binder& binder, PodTerminator& terminator)
      : context_(context),
        terminator_(terminator),
        placeholders_(context, terminator),
        barrier_(context, binder, terminator) {}

  // Sets a new submission's gang and stage from the pods that exist already.
  void start(TrackedApplication& app);
  // When a new submission's placeholder timeout started. None: the core starts it at the first placeholder.
  std::optional<Time> timeout_origin(const TrackedApplication& app) const;
  static bool has_bound_placeholders(const Submission& submission);
  // Needs a submission and real pods.
  void reconcile(TrackedApplication& app);

  // Posts an event that names a real pod's task group, or the error in its task-groups annotation.
  void report_task_group(const TrackedPod& tracked);
  void adopt_placeholder(TrackedApplication& app, const TrackedPodPtr& tracked);
  void delete_placeholders(TrackedApplication& app) { placeholders_.delete_all(app); }
  // Call these after a pod has joined its application or changed, after the shim has synced it, and as it leaves.
  void handle_pod_change(TrackedApplication& app, const TrackedPodPtr& tracked);
  void handle_sync(const TrackedPodPtr& tracked);
  void handle_leave(TrackedApplication& app, const TrackedPod& tracked);
  // Call it after a change to any pod, before that joins an application.
  void note_gates(const TrackedPod& tracked) { gated_.update(tracked); }

  void note_hold(TrackedApplication& app, bool held);
  void handle_wait(TrackedApplication& app, const ReasonPtr& reason, bool is_new_cause);
  void handle_timeout(TrackedApplication& app, const TrackedPodPtr& placeholder, std::string_view why);
  void time_out(TrackedApplication& app, bool hard);

 private:
  void track(TrackedApplication& app, PodPtr source);
  bool uses_placeholders_for_all(const TrackedApplication& app) const;
  void take_stock(TrackedApplication& app) const;
  void wait_for_gates(TrackedApplication& app);
  void send_rules(TrackedApplication& app);
  void handle_placeholder_change(TrackedApplication& app, const TrackedPodPtr& tracked);
  void handle_refusal(TrackedApplication& app);
  void mark_direct_start(TrackedApplication& app);
  void open_after_marking(TrackedApplication& app, GangMark mark);
  void fall_back_at(TrackedApplication& app, Time time);
  void dissolve(TrackedApplication& app);
  void refresh_statuses_soon(TrackedApplication& app);
  void enter_stage(TrackedApplication& app, Submission::Stage stage);
  void post_event(const TrackedApplication& app, bool warning, std::string action, std::string note);

  Context& context_;
  PodTerminator& terminator_;
  Placeholders placeholders_;
  GangBarrier barrier_;
  GatedMembers gated_{context_};
};

}  // namespace troupe::kube
