#pragma once

#include <array>
#include <cstdint>
#include <string>

// A pod's life in the shim, as three tables that move independently: a pod can be deleted, or dropped by the core, at
// any point of its bind. An ordinary pod of ours goes through these states:
//
//   the watch shows it           Waiting          Absent    Alive
//   its ask is sent to the core  Waiting          Present   Alive
//   the core chooses a node      BindingVolumes   Present   Alive
//   its claims are all bound     BindQueued       Present   Alive
//   its Binding is sent          BindSent         Present   Alive
//   the API server accepts it    Bound            Present   Alive
//   it finishes or is deleted    Bound            Absent    Gone
//
// The comment on each event names the class that raises it.
namespace troupe::kube {

template <class State, class Event>
struct PodTransition {
  State from;
  Event event;
  State to;
};

// How far the shim has got with binding the pod. A pod that the shim does not bind, because it is foreign or already
// had a node, stays in Waiting; TrackedPod::bound() also looks at the pod's nodeName.
enum class BindState : std::uint8_t {
  Waiting,             // for the core to choose a node
  BindingVolumes,      // it has a target node, and waits until all its claims are bound
  BindingDevices,      // then it waits until its ResourceClaims are allocated and reserved, and its devices are ready
  AwaitingGang,        // its Binding waits until the other members of its gang are ready too
  BindQueued,          // its Binding waits in the WriteQueue, and can still be cancelled
  BindSent,            // the API server may have applied the Binding
  Bound,               // the API server has said that the pod is on the target node
  BackingOff,          // a bind failed, and its ask matches no node for a while
  Rejected,            // the core rejected its application, and it waits outside any application
  RejectedBackingOff,  // both of the last two
};

enum class BindEvent : std::uint8_t {
  Placed,               // ClaimBinder: the core chose a node, and the pod's volumes allow it
  HeldForDevices,       // DeviceBinder: its volumes are bound, and it has ResourceClaims
  ClaimsReady,          // Binder: it has its volumes and devices; for most pods this follows Placed at once
  HeldForGang,          // Binder: the same, for a gang's pod
  GangReady,            // GangBarrier: the gang may start, or has started
  Sent,                 // Binder: the Binding goes to the API server
  TurnedAway,           // Binder: the answer was 429 or 401, and no earlier request can still be applied
  Confirmed,            // Binder: the Binding succeeded, or reading the pod back shows a node
  Failed,               // Binder: the claims or the pod could not be bound
  Cancelled,            // PodTracker: the pod lost its allocation, or may no longer be placed
  BackOffOver,          // Binder: the back-off timer fired
  ApplicationRejected,  // ApplicationTracker: only for a pod that always restarts; any other is failed
  Retried,              // ApplicationTracker: the configuration, the namespace or the pod changed
};

inline constexpr auto bind_transitions = [] {
  using enum BindState;
  using enum BindEvent;
  return std::to_array<PodTransition<BindState, BindEvent>>({
      {Waiting, Placed, BindingVolumes},
      {Waiting, ApplicationRejected, Rejected},
      {BindingVolumes, ClaimsReady, BindQueued},
      {BindingVolumes, Failed, BackingOff},
      {BindingVolumes, Cancelled, Waiting},
      {BindingVolumes, HeldForGang, AwaitingGang},
      {BindingVolumes, HeldForDevices, BindingDevices},
      {BindingDevices, ClaimsReady, BindQueued},
      {BindingDevices, Failed, BackingOff},
      {BindingDevices, Cancelled, Waiting},
      {BindingDevices, HeldForGang, AwaitingGang},
      {AwaitingGang, GangReady, BindQueued},
      {AwaitingGang, Cancelled, Waiting},
      {BindQueued, Sent, BindSent},
      {BindQueued, Cancelled, Waiting},
      // A sent bind cannot be cancelled: the pod may be on the node, so it keeps its room until the outcome is known.
      {BindSent, Confirmed, Bound},
      {BindSent, Failed, BackingOff},
      {BindSent, TurnedAway, BindQueued},
      {BindSent, Sent, BindSent},  // again, as the last request got no answer
      {BackingOff, BackOffOver, Waiting},
      {BackingOff, ApplicationRejected, RejectedBackingOff},
      {Rejected, Retried, Waiting},
      {RejectedBackingOff, BackOffOver, Rejected},
      {RejectedBackingOff, Retried, BackingOff},
  });
}();

// Whether the core has an ask or an allocation for the pod. TrackedPod::allocation says what was sent.
enum class CoreState : std::uint8_t {
  Absent,
  Present,
  Refused,    // the core refused the ask, or an update of it
  Releasing,  // the core wants the pod's room back, and counts it until the pod has ended
  Stale,      // the core may have dropped it, so it is released and, if still wanted, added anew in this step
};

enum class CoreEvent : std::uint8_t {
  Added,             // PodTracker: a new ask or allocation is sent
  AskRefused,        // Shim: the core's notice of that name
  ReleaseRequested,  // Shim: the core preempted the pod, or replaced or timed out the placeholder
  Invalidated,       // any part: its node or application went, the core dropped it, or the chosen node will not do
  Released,          // PodTracker: the release is sent
};

inline constexpr auto core_transitions = [] {
  using enum CoreState;
  using enum CoreEvent;
  return std::to_array<PodTransition<CoreState, CoreEvent>>({
      {Absent, Added, Present},
      {Present, AskRefused, Refused},
      {Present, ReleaseRequested, Releasing},
      {Present, Invalidated, Stale},
      {Present, Released, Absent},
      {Refused, ReleaseRequested, Releasing},
      {Refused, Invalidated, Stale},
      {Refused, Released, Absent},
      {Releasing, Invalidated, Stale},
      {Releasing, Released, Absent},
      {Stale, Released, Absent},
  });
}();

// Whether the pod still exists, and whether the shim is ending it.
enum class EndState : std::uint8_t {
  Alive,
  Deleting,    // the shim deletes or evicts it
  Failing,     // the shim sets its phase to Failed
  Gone,        // it has left the Store
  Terminated,  // it has left the Store, and the shim has asked for its end
};

enum class EndEvent : std::uint8_t {
  Delete,       // Evictor: it is preempted. PodTerminator: it is a placeholder that no gang needs
  Spare,        // Evictor: the API server has refused to delete it for too long
  Fail,         // PodTerminator: its application was rejected, or its hard gang timed out
  Disappeared,  // PodTracker: the watch shows it deleted or, unless it is a placeholder, finished
};

inline constexpr auto end_transitions = [] {
  using enum EndState;
  using enum EndEvent;
  return std::to_array<PodTransition<EndState, EndEvent>>({
      {Alive, Delete, Deleting},
      {Alive, Fail, Failing},
      {Alive, Disappeared, Gone},
      {Deleting, Spare, Alive},
      {Deleting, Disappeared, Terminated},
      {Failing, Disappeared, Terminated},
      // In the step in which a pod disappears, its application can still end it. The pod itself gets no write.
      {Gone, Delete, Terminated},
      {Gone, Fail, Terminated},
  });
}();

// One pod's place in the three tables. Only apply() changes it.
class PodLifecycle {
 public:
  // Each returns whether a row allows the event. An event that none allows changes nothing and is no error: answers,
  // notices and timers can all come late. `node` becomes the target on Placed and Confirmed.
  bool apply(BindEvent event, std::string node = {});
  bool apply(CoreEvent event);
  bool apply(EndEvent event);

  BindState bind_state() const { return bind_; }
  CoreState core_state() const { return core_; }
  EndState end_state() const { return end_; }

  // The node that the shim is binding the pod to, or has bound it to. Empty if there is none.
  const std::string& target() const { return target_; }
  // Changes whenever a bind starts or is given up, so that the writes and timers of an earlier one can tell.
  std::uint32_t bind_serial() const { return bind_serial_; }

  // Whether it has a target node, and waits for its volumes or devices.
  bool is_preparing() const { return bind_ == BindState::BindingVolumes || bind_ == BindState::BindingDevices; }
  bool backing_off() const { return bind_ == BindState::BackingOff || bind_ == BindState::RejectedBackingOff; }
  bool rejected() const { return bind_ == BindState::Rejected || bind_ == BindState::RejectedBackingOff; }
  // Whether the core's notices about the pod's allocation still count.
  bool in_core() const { return core_ != CoreState::Absent && core_ != CoreState::Stale; }
  bool alive() const { return end_ == EndState::Alive; }
  bool gone() const { return end_ == EndState::Gone || end_ == EndState::Terminated; }

 private:
  std::string target_;
  std::uint32_t bind_serial_ = 0;
  BindState bind_ = BindState::Waiting;
  CoreState core_ = CoreState::Absent;
  EndState end_ = EndState::Alive;
};

}  // namespace troupe::kube
