#include "runtime/kubernetes/shim/shim.hpp"

#include <algorithm>

#include "messages/names.hpp"
#include "messages/support/overloaded.hpp"
#include "runtime/kubernetes/shim/application_tracker.hpp"
#include "runtime/kubernetes/shim/binder.hpp"
#include "runtime/kubernetes/shim/claim_binder.hpp"
#include "runtime/kubernetes/shim/claim_releaser.hpp"
#include "runtime/kubernetes/shim/device_tracker.hpp"
#include "runtime/kubernetes/shim/evictor.hpp"
#include "runtime/kubernetes/shim/pod_group_writer.hpp"
#include "runtime/kubernetes/shim/pod_tracker.hpp"
#include "runtime/kubernetes/shim/status_writer.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::kube {

class Shim::Parts {
 public:
  Parts(Store& store, ShimOptions options) : context_(store, std::move(options)) { store.begin_recording(); }

  void take(Notices notices) { notices_.push_back(std::move(notices)); }
  void take(CallId id, Answer answer) { answers_.emplace_back(id, std::move(answer)); }

  Effects step(Time now) {
    const bool had_min_runtime = context_.placer.has_min_runtime();
    if (context_.placer.use(context_.options.registration())) applications_.handle_reload();
    if (context_.placer.has_min_runtime() && !had_min_runtime) pods_.report_starts();
    const bool is_first = context_.timers.start() == never;
    if (const Time again = is_first ? group_waits_.prepare_start(now) : never; again != never)
      return {.next_step = again};
    context_.timers.advance_to(now);
    if (is_first) claim_writer_.fence_off_earlier_writes();
    handle_changes();
    for (const auto& [id, answer] : std::exchange(answers_, {})) context_.writes.answer(id, answer);
    for (const Notices& batch : std::exchange(notices_, {})) {
      for (const Notice& notice : batch.items) handle(notice);
    }
    evictor_.close_batches();
    handle_changes();  // those that the ClaimBinder has just assumed
    Effects effects{.requests = make_requests()};
    effects.calls = context_.writes.take_calls();
    effects.next_step = std::min(context_.timers.next(), context_.writes.next());
    return effects;
  }

  PodStanding standing_of(const std::string& uid) const {
    const TrackedPodPtr tracked = pods_.find(uid);
    if (!tracked) return {};
    const std::optional<WaitStatus> status = wait_status_of(*tracked);
    return {tracked->app != nullptr ? tracked->app->name : "", status ? status->condition.message : "",
            tracked->life.rejected()};
  }

  Visits visits() const {
    Visits visits = context_.visits;
    visits.pods += context_.store.pods_visited();
    visits.nodes += context_.volume_matcher.nodes_visited();
    return visits;
  }

 private:
  // A new run takes over the last one's placeholders in a second request. Their quota is free between the two.
  std::vector<Request> make_requests() {
    std::vector<Request> requests;
    const auto add = [&](std::vector<Input>& inputs) {
      requests.push_back({std::string(default_partition), std::exchange(inputs, {})});
    };
    for (bool goes_on = true; goes_on;) {
      const bool is_sequel = !requests.empty();
      while (!context_.dirty_pods.empty() || !context_.dirty_applications.empty()) reconcile_dirty();
      goes_on = applications_.send_removals();
      devices_.send_changes();
      if (!context_.node_removals.empty()) add(context_.node_removals);
      if (!context_.inputs.empty() || is_sequel) add(context_.inputs);
      if (goes_on) requests.back().has_sequel = true;
    }
    return requests;
  }

  void handle_changes() {
    for (const ObjectKey& object_key : context_.store.take_changes()) handle_change(object_key);
  }

  void handle_change(const ObjectKey& object_key) {
    const auto& [kind, key] = object_key;
    if (kind == Kind::Pod) {
      pods_.refresh(key);
    } else if (kind == Kind::Acts) {
      applications_.handle_acts_change();
    } else if (kind == Kind::AvailableStorage) {
      recheck_unbound_claims_soon(key);
    } else if (kind == Kind::NamespaceDefaults) {
      applications_.retry_rejected_in(key);
    } else if (kind == Kind::DisruptionBudget) {
      const DisruptionBudget* budget = context_.store.budget(key);
      context_.inputs.emplace_back(
          SetDisruptionBudget{key, budget != nullptr ? std::optional(budget->allowed) : std::nullopt});
    } else if (pod_group_api(kind) != nullptr) {
      pod_group_writer_.reconcile(object_key);
    } else if (kind != Kind::Node) {
      if (kind == Kind::Namespace) applications_.retry_rejected_in(key);
      if (kind == Kind::DeviceClass) devices_.handle_class_change();
      if (kind == Kind::DevicePool) context_.dirty_pools.insert(key);
      if (kind == Kind::ResourceClaim) {
        claim_writer_.handle_change(key);
        devices_.handle_claim_change(key);
      }
      pods_.mark_dependants_dirty(object_key);
    } else {
      handle_node_change(key);
    }
  }

  void handle_node_change(const std::string& name) {
    ++context_.visits.nodes;
    const NodeTracker::Change change = nodes_.refresh(name);
    if (change == NodeTracker::Change::Replaced) {
      pods_.resync_pods_on(name);
      devices_.resync_pools_on(name);
    } else if (change == NodeTracker::Change::Crossed) {
      pods_.mark_dependants_dirty({Kind::Node, name});
      devices_.mark_pools_on(name);
    }
  }

  // Each volume that is taken affects every pod that waits for one, so those pods are rechecked once a second at most.
  // The ClaimBinder checks a node that the core chooses meanwhile.
  void recheck_unbound_claims_soon(const std::string& storage_class) {
    changed_storage_.insert(storage_class);
    const Time now = context_.timers.now();
    if (claims_recheck_ > now) return;
    claims_recheck_ = std::max(now, claims_recheck_ + std::chrono::seconds(1));
    const auto recheck = [this] {
      for (const std::string& key : std::exchange(changed_storage_, {}))
        pods_.mark_dependants_dirty({Kind::AvailableStorage, key});
    };
    if (claims_recheck_ == now) {
      recheck();
    } else {
      context_.timers.after(claims_recheck_ - now, recheck);
    }
  }

  void handle(const Notice& notice) {
    std::visit(Overloaded{
                   [this](const NodeVerdict& verdict) { nodes_.handle(verdict); },
                   [this](const ApplicationVerdict& verdict) { applications_.handle(verdict); },
                   [this](const StateChange& change) { applications_.handle(change); },
                   [this](const auto& about_ask) {
                     if (const TrackedPodPtr tracked = pods_.find_current(*about_ask.ask)) handle(tracked, about_ask);
                   },
               },
               notice);
  }

  void handle(const TrackedPodPtr& tracked, const Placed& placed) {
    pods_.acknowledge(*tracked->allocation);
    applications_.handle(tracked, placed);
    if (!tracked->life.in_core()) return;
    if (!tracked->allocation->assignment.node.empty()) return;  // only confirms a pod that was sent as running
    tracked->allocation->assignment.node = placed.node->name;
    if (!nodes_.is_current(placed.node->name) || pods_.awaits_ack_on(placed.node->name)) {
      tracked->life.apply(CoreEvent::Invalidated);
    } else if (tracked->node().empty()) {
      device_binder_.note_placement(*tracked, *placed.ask);
      claim_binder_.start(tracked, placed.node->name);
    }
    context_.mark_dirty(tracked);
  }

  void handle(const TrackedPodPtr& tracked, const Released& released) {
    if (released.type == Termination::Preempted && evictor_.send_back_if_unbound(tracked)) return;
    if (evictor_.spare_if_outside(tracked)) return;
    const bool must_go = released.type != Termination::StoppedByShim && (tracked->placeholder || !released.timed_out());
    if (must_go && !tracked->allocation->assignment.node.empty()) {
      tracked->life.apply(CoreEvent::ReleaseRequested);
      tracked->allocation->release_type = released.type;
    } else {
      tracked->life.apply(CoreEvent::Invalidated);
    }
    context_.mark_dirty(tracked);
    if (released.type == Termination::Preempted || released.cause == Released::Cause::Overran) {
      evictor_.evict(tracked, released.message);
    } else if (must_go) {
      terminator_.remove(tracked);
    }
    if (released.timed_out() && tracked->placeholder && tracked->app != nullptr)
      gangs_.handle_timeout(*tracked->app, tracked, released.message);
  }

  void handle(const TrackedPodPtr& tracked, const EvictionNotice& notice) {
    if (!notice.eviction) {
      evictor_.call_off(tracked);
    } else if (!evictor_.send_back_if_unbound(tracked) && !evictor_.spare_if_outside(tracked)) {
      evictor_.give_notice(tracked, notice.eviction);
    }
  }

  // A refusal because the application has ended never gets here: the notice of that end comes first, and makes the ask
  // stale.
  void handle(const TrackedPodPtr& tracked, const AskRefused& refused) {
    pods_.acknowledge(*tracked->allocation);
    tracked->life.apply(CoreEvent::AskRefused);
    tracked->setbacks.edit().last_failure = "The scheduler has refused the pod: " + refused.reason;
    context_.events.post(tracked->pod, warning("TaskRejected", refused.reason));
    status_writer_.reconcile(tracked);
  }

  void handle(const TrackedPodPtr& tracked, const AskWaits& waits) {
    CoreAllocation& allocation = *tracked->allocation;
    if (allocation.assignment.parked) return;
    const ReasonPtr before = std::exchange(allocation.reason, waits.reason);
    allocation.nominated = waits.nominated;
    allocation.wants_node = waits.wants_node;
    if (tracked->app != nullptr) gangs_.note_hold(*tracked->app, waits.reason->is_hold());
    // It may have to give up the devices that its claims have.
    if (tracked->devices && tracked->devices->demand.has_devices()) context_.mark_dirty(tracked);
    status_writer_.reconcile(tracked);
    // Replacing a placeholder takes only a moment, so it gets no FailedScheduling event.
    if (waits.reason->code == Reason::Code::AwaitingRelease && waits.reason->node.empty()) return;
    const bool is_new_cause = !before || !have_one_cause(*before, *waits.reason);
    if (is_new_cause) context_.events.post(tracked->pod, warning("FailedScheduling", sentence_of(*waits.reason)));
    if (tracked->placeholder && tracked->app != nullptr) gangs_.handle_wait(*tracked->app, waits.reason, is_new_cause);
  }

  // Applications come first, as they decide which pods the core may see.
  void reconcile_dirty() {
    std::vector<TrackedPodPtr> to_sync;
    while (!context_.dirty_pods.empty() || !context_.dirty_applications.empty()) {
      const std::vector<TrackedPodPtr> dirty = std::exchange(context_.dirty_pods, {});
      for (const TrackedPodPtr& tracked : dirty) {
        tracked->dirty = false;
        if (!std::exchange(tracked->to_sync, true)) to_sync.push_back(tracked);
      }
      context_.visits.pods += dirty.size();
      applications_.assign_pods(dirty);
      for (const TrackedApplicationPtr& app : std::exchange(context_.dirty_applications, {})) {
        app->dirty = false;
        ++context_.visits.applications;
        applications_.reconcile(*app);
      }
    }
    // Pods with a node go first, so that their room and claims are taken before waiting pods ask for them.
    const auto rank = [](const TrackedPodPtr& tracked) { return std::pair(tracked->node().empty(), tracked->arrival); };
    std::sort(to_sync.begin(), to_sync.end(), [&](auto& left, auto& right) { return rank(left) < rank(right); });
    for (const TrackedPodPtr& tracked : to_sync) {
      tracked->to_sync = false;
      const PodStorage storage =
          tracked->ended() ? PodStorage() : storage_of(*tracked->pod, context_.store.storage_cache());
      pods_.sync(tracked, storage,
                 tracked->ended() ? PodClaims() : claims_of(*tracked->pod, context_.store.device_cache()));
      evictor_.reconcile(tracked);
      claim_binder_.reconcile(tracked, storage);
      device_binder_.reconcile(tracked);
      claim_releaser_.reconcile(tracked);
      gangs_.handle_sync(tracked);
      status_writer_.reconcile(tracked);
    }
  }

  Context context_;
  NodeTracker nodes_{context_};
  PodTerminator terminator_{context_};
  Evictor evictor_{context_, terminator_};
  Binder binder_{context_};
  ClaimUsers claim_users_{context_};
  ClaimWriter claim_writer_{context_};
  DeviceTracker devices_{context_, nodes_, claim_users_, claim_writer_};
  DeviceDemands demands_{context_, claim_users_};
  DeviceBinder device_binder_{context_, binder_, claim_users_, claim_writer_};
  ClaimReleaser claim_releaser_{context_, claim_users_, claim_writer_};
  ClaimBinder claim_binder_{context_, binder_, device_binder_};
  Gangs gangs_{context_, binder_, terminator_};
  PodTracker pods_{context_, nodes_, demands_};
  GroupWaits group_waits_{context_};
  ApplicationTracker applications_{context_, pods_, gangs_, terminator_, group_waits_};
  StatusWriter status_writer_{context_};
  PodGroupWriter pod_group_writer_{context_};
  Time claims_recheck_{};
  std::set<std::string> changed_storage_;  // since the last recheck
  std::vector<Notices> notices_;
  std::vector<std::pair<CallId, Answer>> answers_;
};

Shim::Shim(Store& store, ShimOptions options) : parts_(std::make_unique<Parts>(store, std::move(options))) {}

Shim::~Shim() = default;

void Shim::take(Notices notices) { parts_->take(std::move(notices)); }

void Shim::take(CallId id, Answer answer) { parts_->take(id, std::move(answer)); }

Effects Shim::step(Time now) { return parts_->step(now); }

PodStanding Shim::standing_of(const std::string& uid) const { return parts_->standing_of(uid); }
Visits Shim::visits() const { return parts_->visits(); }

}  // namespace troupe::kube
