#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/node.hpp"
#include "messages/reasons.hpp"
#include "runtime/kubernetes/api/backoff.hpp"
#include "runtime/kubernetes/objects/admission_record.hpp"
#include "runtime/kubernetes/shim/device_record.hpp"
#include "runtime/kubernetes/shim/pod_lifecycle.hpp"
#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::kube {

struct TrackedApplication;

// The application and the node under which the core counts a pod.
struct Assignment {
  std::shared_ptr<const std::string> application;  // null: a foreign pod; equal names share one object
  std::string node;                                // empty: the pod is a pending ask
  bool parked = false;                             // an ask that matches no node, while the pod backs off
  bool nominated = false;                          // a foreign pod that is not bound yet

  std::string application_name() const { return application ? *application : ""; }
  bool operator==(const Assignment&) const = default;
};

// The ask or allocation that the core has for a pod, from its PutAllocation to its ReleaseAllocation.
struct CoreAllocation {
  Assignment assignment;
  Shape size;
  TraitsPtr traits;
  std::uint32_t serial = 0;
  bool outside_gang = false;
  bool has_start = false;      // it was sent with the time of its bind
  bool awaits_ack = false;     // sent as running, and the core has not confirmed it yet
  Termination release_type{};  // why the core wants it back, in CoreState::Releasing

  // Why the ask waits, from the core's latest AskWaits.
  bool wants_node = false;
  ReasonPtr reason;
  NodeRef nominated;
};

// What the shim has written to a waiting pod's status, and which writes are queued.
struct StatusRecord {
  std::shared_ptr<const NotScheduled> written;
  std::string nominated_node;    // as written
  std::size_t cause = 0;         // of `written`: a hash that leaves its numbers out
  Time transient_since = never;  // when a transient cause first came up
  bool in_write_queue = false;
  bool in_refresh_queue = false;
  bool nomination_cleared = false;
};

// A pod's wait for the groups of its user.
struct GroupWait {
  std::string user;
  std::string reason;
  bool has_failed = false;  // the latest look-up
};

struct DeletionBatch;

// A pod's notice or eviction, kept by the Evictor. It outlasts a call-off, as the watch may still show the old mark.
struct EvictionRecord {
  EvictionPtr eviction;                  // null once it is called off
  bool sent_to_core = false;             // the core's present allocation has it
  bool writing = false;                  // a write of the pod's mark is under way
  bool is_target = false;                // the pod may have the condition DisruptionTarget
  std::shared_ptr<DeletionBatch> batch;  // while others wait for its mark
};

// What has gone wrong for a pod.
struct Setbacks {
  std::string blocked_reason;      // why it cannot be placed, as the PodTracker last reported
  std::string last_failure;        // the latest rejection, refusal or failed bind, as a sentence
  std::optional<Backoff> backoff;  // between binds

  // These decide whether it is overdue; see leaving.hpp.
  Time refused_since = never;  // of the API server's refusals to delete it
  Time spared_until{};         // after an eviction that was given up
  Time leaving_timer{};        // when a timer will look at these again
};

// The shim's record of one pod, ours or foreign. Its state is in `life`; the rest is what the shim's parts remember.
struct TrackedPod {
  PodPtr pod;                 // as last seen
  std::uint64_t arrival = 0;  // counts pods in the order first seen
  PodLifecycle life;

  // Whether it is in these two work lists of the current step.
  bool dirty = false;
  bool to_sync = false;

  // The ApplicationTracker sets these when the pod joins an application. Later edits of the pod do not change them.
  bool placeholder = false;
  TrackedApplication* app = nullptr;
  std::shared_ptr<const ApplicationInfo> app_info;
  // From an earlier process. A real pod hands it to its application as it joins.
  std::unique_ptr<const AdmissionRecord> record;
  std::unique_ptr<GroupWait> group_wait;  // null unless GroupWaits holds it back

  // Kept by the PodTracker.
  std::optional<CoreAllocation> allocation;               // none in CoreState::Absent
  absl::InlinedVector<const ObjectKey*, 2> dependencies;  // a change to one of these marks the pod dirty

  Sparse<Setbacks> setbacks;
  std::unique_ptr<DeviceRecord> devices;     // null unless the pod has DeviceUses
  std::unique_ptr<EvictionRecord> eviction;  // null unless it has ever been a victim
  std::unique_ptr<StatusRecord> status;      // null until a status has to be written

  bool ended() const { return life.gone() || pod->finished(); }
  bool bound() const { return !pod->node.empty() || life.bind_state() == BindState::Bound; }
  // The node that the pod runs on or is being bound to. Empty if there is none.
  const std::string& node() const { return pod->node.empty() ? life.target() : pod->node; }
};

using TrackedPodPtr = std::shared_ptr<TrackedPod>;

struct ByArrival {
  bool operator()(const TrackedPodPtr& left, const TrackedPodPtr& right) const {
    return left->arrival < right->arrival;
  }
};

}  // namespace troupe::kube
