#include "runtime/kubernetes/shim/pod_tracker.hpp"

#include "messages/names.hpp"
#include "runtime/kubernetes/shim/leaving.hpp"

namespace troupe::kube {
namespace {

using Stage = Submission::Stage;

const Submission* submission_for(const TrackedPod& tracked) {
  const Submission* submission = submission_of(tracked);
  return submission == nullptr || submission->stage == Stage::Failed ? nullptr : submission;
}

bool may_be_placed(const TrackedPod& tracked) {
  return submission_for(tracked) != nullptr && tracked.life.alive() && !tracked.pod->terminating &&
         tracked.setbacks->blocked_reason.empty();
}

bool waits_for_gang(const TrackedPod& tracked) {
  const Stage stage = tracked.app->submission->stage;
  if (tracked.placeholder || tracked.life.in_core()) return false;
  return stage == Stage::Reserving || (stage == Stage::Dissolved && !tracked.app->placeholders.empty());
}

// The node that another scheduler has nominated for its waiting pod. Empty if there is none.
std::string nominated_elsewhere(const TrackedPod& tracked) {
  const Pod& pod = *tracked.pod;
  return pod.ours() || tracked.bound() || pod.terminating ? "" : pod.extras->nominated_node;
}

bool has_eviction_to_report(const TrackedPod& tracked) {
  const Assignment& assignment = tracked.allocation->assignment;
  return tracked.eviction && tracked.eviction->eviction && !tracked.eviction->sent_to_core &&
         !tracked.pod->terminating && !assignment.node.empty() && assignment.application;
}

// Traits that match no node. Such an ask keeps its application alive, but is never placed.
TraitsPtr parked(const Traits& traits) {
  static const auto nowhere = std::make_shared<const Constraints>(Constraints{.node = {.choices = {NodeChoice{}}}});
  auto copy = std::make_shared<Traits>(traits);
  copy->constraints = nowhere;
  return copy;
}

}  // namespace

void PodTracker::refresh(const std::string& uid) {
  PodPtr pod = context_.store.pod(uid);
  if (!pod) {
    if (const auto known = pods_.extract(uid)) {
      known.value()->life.apply(EndEvent::Disappeared);
      context_.mark_dirty(known.value());
    }
    return;
  }
  TrackedPodPtr tracked = find(uid);
  const bool is_new = !tracked;
  if (is_new)
    tracked = *pods_.insert(std::make_shared<TrackedPod>(TrackedPod{.pod = pod, .arrival = ++arrivals_})).first;
  if (is_new || tracked->pod->extras->warnings != pod->extras->warnings) {
    for (const std::string& text : pod->extras->warnings) context_.events.post(pod, warning("InvalidObject", text));
  }
  // The change may be that of its PodGroup, which holds the gang's rules.
  if (pod->pod_group && tracked->app != nullptr) context_.mark_dirty(*tracked->app);
  // An earlier process has marked it.
  if (pod->extras->eviction && !tracked->eviction) {
    tracked->eviction = std::make_unique<EvictionRecord>(
        EvictionRecord{.eviction = pod->extras->eviction, .is_target = pod->extras->eviction->begun});
  }
  tracked->pod = std::move(pod);
  context_.mark_dirty(tracked);
}

void PodTracker::mark_dependants_dirty(const ObjectKey& object_key) {
  const auto found = dependants_.find(object_key);
  if (found == dependants_.end()) return;
  for (const TrackedPodPtr& tracked : found->second) context_.mark_dirty(tracked);
}

void PodTracker::resync_pods_on(const std::string& node) {
  const auto found = dependants_.find(ObjectKey{Kind::Node, node});
  if (found == dependants_.end()) return;
  for (const TrackedPodPtr& tracked : found->second) {
    tracked->life.apply(CoreEvent::Invalidated);
    context_.mark_dirty(tracked);
  }
}

void PodTracker::report_starts() {
  PodSet bound;
  for (const TrackedPodPtr& tracked : pods_) {
    if (tracked->allocation && !tracked->allocation->has_start && !tracked->pod->node.empty()) bound.insert(tracked);
  }
  for (const TrackedPodPtr& tracked : bound) context_.mark_dirty(tracked);
}

TrackedPodPtr PodTracker::find(const std::string& uid) const {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : *found;
}

TrackedPodPtr PodTracker::find_current(const Ask& ask) const {
  TrackedPodPtr tracked = find(ask.key);
  return tracked && tracked->life.in_core() && tracked->allocation->serial == ask.serial ? tracked : nullptr;
}

void PodTracker::acknowledge(CoreAllocation& allocation) {
  const std::string& node = allocation.assignment.node;
  if (std::exchange(allocation.awaits_ack, false) && --acks_awaited_[node] == 0) acks_awaited_.erase(node);
}

void PodTracker::keep_in_core(TrackedPod& tracked, const Assignment& assignment, TraitsPtr traits) {
  if (tracked.life.apply(CoreEvent::Added)) {
    const bool needs_ack = !assignment.node.empty() && assignment.application;
    tracked.allocation = CoreAllocation{.assignment = assignment, .serial = ++serials_, .awaits_ack = needs_ack};
    if (needs_ack) ++acks_awaited_[assignment.node];
  }
  Shape size = DeviceDemands::size_of(tracked);
  // A bind can come long after the placement, as when volumes are provisioned first.
  const bool has_start_to_report =
      context_.placer.has_min_runtime() && !tracked.pod->node.empty() && !tracked.allocation->has_start;
  if (tracked.allocation->size != size || tracked.allocation->traits != traits || has_start_to_report ||
      has_eviction_to_report(tracked)) {
    tracked.allocation->has_start = !tracked.pod->node.empty();
    tracked.allocation->size = std::move(size);
    tracked.allocation->traits = std::move(traits);
    put(tracked);
  }
}

// A pod that has been placed on a node, but not yet sent there, waits again if the node leaves the node selector.
void PodTracker::withdraw_from_outside(TrackedPod& tracked) const {
  if (!tracked.pod->node.empty() || !context_.store.is_outside(tracked.life.target())) return;
  if (tracked.life.apply(BindEvent::Cancelled)) tracked.life.apply(CoreEvent::Invalidated);
}

void PodTracker::sync(const TrackedPodPtr& tracked, const PodStorage& storage, const PodClaims& claims) {
  withdraw_from_outside(*tracked);
  outside_.reconcile(tracked);
  if (tracked->ended()) {
    if (tracked->allocation && tracked->pod->ours() && tracked->bound() && !tracked->placeholder) {
      context_.events.post(tracked->pod, normal("TaskCompleted", "The pod has ended, and its room is free"));
    }
    release(*tracked);
    set_dependencies(tracked, {});
    take_claims(*tracked, {});
    demands_.forget(tracked);
    return;
  }
  const Pod& pod = *tracked->pod;
  std::vector<ObjectKey> dependencies{{Kind::Namespace, pod.ns}};
  dependencies.insert(dependencies.end(), storage.sources.begin(), storage.sources.end());
  report_blocked(*tracked, blocked_reason_for(*tracked, storage, claims),
                 tracked->group_wait ? !tracked->group_wait->has_failed : claims.awaits_template);
  // A pod becomes a member when its PodGroup appears or gets a minimum. The core takes that only from a new ask.
  if (tracked->life.core_state() == CoreState::Present && tracked->allocation->outside_gang && is_in_roster(*tracked)) {
    tracked->life.apply(CoreEvent::Invalidated);
  }
  if (!tracked->life.in_core() || !may_be_placed(*tracked)) tracked->life.apply(BindEvent::Cancelled);
  // The core may have picked devices for the old claims already, and a new ask makes that notice stale.
  if (demands_.refresh(tracked, claims, dependencies) && tracked->node().empty() &&
      tracked->life.core_state() == CoreState::Present) {
    tracked->life.apply(CoreEvent::Invalidated);
  }

  const std::optional<Assignment> assignment = outside_.hides(tracked) ? std::nullopt : assignment_for(*tracked);
  if (!tracked->life.in_core() || assignment != tracked->allocation->assignment) release(*tracked);
  if (assignment) keep_in_core(*tracked, *assignment, traits_for(tracked, storage, dependencies));

  const std::string& node = assignment ? assignment->node : tracked->node();
  if (!node.empty()) dependencies.emplace_back(Kind::Node, node);
  if (std::string nominated = nominated_elsewhere(*tracked); node.empty() && !nominated.empty()) {
    dependencies.emplace_back(Kind::Node, std::move(nominated));
  }
  set_dependencies(tracked, std::move(dependencies));
  take_claims(*tracked, tracked->node().empty() ? std::vector<std::string>() : storage.constraints.exclusive_claims);
}

std::string PodTracker::blocked_reason_for(const TrackedPod& tracked, const PodStorage& storage,
                                           const PodClaims& claims) const {
  const Pod& pod = *tracked.pod;
  if (tracked.group_wait) return tracked.group_wait->reason;
  if (!pod.extras->blocked_reason.empty()) return pod.extras->blocked_reason;
  if (!claims.blocked_reason.empty()) return claims.blocked_reason;
  // The watch may show a bound claim before it shows the volume that was just provisioned for it.
  const bool awaits_volume = tracked.life.bind_state() == BindState::BindingVolumes && storage.lacks_only_a_volume;
  if (!storage.blocked_reason.empty() && !awaits_volume) return storage.blocked_reason;
  if (exclusive_claims_.contains(&tracked) || !tracked.node().empty()) return "";
  // The planner would also refuse the pod, but would ask the autoscaler for more nodes, which cannot help.
  for (const std::string& name : storage.constraints.exclusive_claims) {
    if (claim_holders_.contains(key_in(pod.ns, name))) {
      return "Another pod is using the ReadWriteOncePod claim " + excerpt(name);
    }
  }
  return "";
}

TraitsPtr PodTracker::traits_for(const TrackedPodPtr& tracked, const PodStorage& storage,
                                 std::vector<ObjectKey>& dependencies) const {
  const Pod& pod = *tracked->pod;
  VolumeConstraints volumes = storage.constraints;
  if (tracked->node().empty() && !storage.unbound_claims.empty()) {
    const std::vector<NodeChoice> choices = context_.volume_matcher.choices_for(storage.unbound_claims);
    volumes.choices.insert(volumes.choices.end(), choices.begin(), choices.end());
    for (const Claim* claim : storage.unbound_claims)
      dependencies.emplace_back(Kind::AvailableStorage, claim->terms.storage_class);
    if (!context_.volume_matcher.only_topology_counts(storage.unbound_claims))
      dependencies.emplace_back(Kind::AvailableStorage, "");
  }
  TraitsPtr traits = traits_of(pod, context_.store.find_namespace(pod.ns), volumes, context_.store.interners(),
                               pod.ours() ? context_.store.budgets_of(pod) : std::vector<std::string>());
  return with_leaving(demands_.with_devices(std::move(traits), *tracked), tracked, context_);
}

void PodTracker::report_blocked(TrackedPod& tracked, std::string blocked_reason, bool is_routine) {
  const bool is_in_line = tracked.app != nullptr || tracked.pod->extras->awaits_pod_group || tracked.group_wait;
  if (!is_in_line || tracked.bound()) blocked_reason.clear();
  if (blocked_reason == tracked.setbacks->blocked_reason) return;
  if (!blocked_reason.empty() && !is_routine)
    context_.events.post(tracked.pod, warning("FailedScheduling", blocked_reason));
  tracked.setbacks.edit().blocked_reason = std::move(blocked_reason);
}

std::optional<Assignment> PodTracker::assignment_for(const TrackedPod& tracked) const {
  const std::string& node = tracked.node();
  const auto application = [&] { return context_.store.interners().application_names.share(tracked.app->name); };
  if (tracked.life.core_state() == CoreState::Releasing &&
      (node.empty() || node == tracked.allocation->assignment.node)) {
    return tracked.allocation->assignment;
  }
  // Another scheduler has preempted pods to make this room, and will bind its pod without asking us.
  if (const std::string nominated = nominated_elsewhere(tracked); !nominated.empty()) {
    return nodes_.uses(nominated) ? std::optional(Assignment{.node = nominated, .nominated = true}) : std::nullopt;
  }
  if (node.empty()) {
    if (!may_be_placed(tracked) || waits_for_gang(tracked)) return std::nullopt;
    return Assignment{application(), "", tracked.life.backing_off()};
  }
  if (!nodes_.has(node)) return std::nullopt;
  // A pod that no application can take still uses its node, so it is sent as a foreign pod.
  const bool counted = tracked.life.in_core() && tracked.allocation->assignment.application &&
                       tracked.allocation->assignment.node == node;
  const bool has_application =
      submission_for(tracked) != nullptr && (!tracked.placeholder || tracked.life.end_state() != EndState::Deleting);
  if (counted) return Assignment{tracked.allocation->assignment.application, node};
  return Assignment{has_application ? application() : nullptr, node};
}

void PodTracker::put(TrackedPod& tracked) {
  const CoreAllocation& allocation = *tracked.allocation;
  const PriorityClass* priority_class =
      tracked.app_info ? context_.store.priority_class(tracked.app_info->priority_class) : nullptr;
  std::shared_ptr<Ask> ask = ask_of(
      *tracked.pod, allocation.assignment.parked ? parked(*allocation.traits) : allocation.traits, priority_class);
  ask->shape = allocation.size;
  ask->serial = allocation.serial;
  ask->arrival = static_cast<std::uint32_t>(tracked.arrival);
  ask->application = allocation.assignment.application_name();
  ask->foreign = ask->application.empty();
  ask->nominated = allocation.assignment.nominated;
  ask->parked = allocation.assignment.parked;
  ask->placeholder = !ask->foreign && tracked.placeholder;
  ask->task_group = ask->foreign ? "" : tracked.app_info->task_group;
  if (!ask->foreign && tracked.app != nullptr && tracked.app->submission) {
    Submission& submission = *tracked.app->submission;
    submission.has_asked = true;
    ask->originator = submission.originator->uid == ask->key;
    ask->outside_gang = !tracked.placeholder && !is_in_roster(tracked);
    tracked.allocation->outside_gang = ask->outside_gang;
    // Only a member that has never had to wait can have gone straight for a placeholder.
    ask->was_swapping = context_.timers.now() == context_.timers.start() && tracked.node().empty() &&
                        !tracked.pod->not_scheduled && !ask->task_group.empty();
  }
  PutAllocation input{std::move(ask), allocation.assignment.node};
  if (context_.timers.now() == context_.timers.start()) {
    input.counts_since = std::max(input.ask->started, context_.options.configured);
    if (input.node.empty()) input.nominated_node = tracked.pod->extras->nominated_node;
  }
  if (has_eviction_to_report(tracked)) {
    input.eviction = tracked.eviction->eviction;
    tracked.eviction->sent_to_core = true;
  }
  context_.inputs.emplace_back(std::move(input));
}

// A release that the core asked for is confirmed only once the pod has ended, as it uses its node until then.
void PodTracker::release(TrackedPod& tracked) {
  const bool confirms = tracked.ended() && tracked.life.core_state() == CoreState::Releasing;
  if (!tracked.life.apply(CoreEvent::Released)) return;
  acknowledge(*tracked.allocation);
  context_.inputs.emplace_back(
      ReleaseAllocation{tracked.allocation->assignment.application_name(), tracked.pod->uid,
                        confirms ? tracked.allocation->release_type : Termination::StoppedByShim});
  tracked.allocation.reset();
  if (tracked.eviction) tracked.eviction->sent_to_core = false;
}

void PodTracker::set_dependencies(const TrackedPodPtr& tracked, std::vector<ObjectKey> dependencies) {
  std::ranges::sort(dependencies);
  dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());
  const auto are_equal = [](const ObjectKey& wanted, const ObjectKey* known) { return wanted == *known; };
  if (std::ranges::equal(dependencies, tracked->dependencies, are_equal)) return;
  for (const ObjectKey* object_key : std::exchange(tracked->dependencies, {})) {
    const auto found = dependants_.find(*object_key);
    found->second.erase(tracked);
    if (found->second.empty()) dependants_.erase(found);
  }
  for (ObjectKey& object_key : dependencies) {
    auto& [kept_key, pods] = *dependants_.try_emplace(std::move(object_key)).first;
    pods.insert(tracked);
    tracked->dependencies.push_back(&kept_key);
  }
}

void PodTracker::take_claims(const TrackedPod& tracked, std::vector<std::string> claims) {
  const auto held = exclusive_claims_.find(&tracked);
  const bool holds_any = held != exclusive_claims_.end();
  if (holds_any ? claims == held->second : claims.empty()) return;
  const auto count = [&](const std::vector<std::string>& names, int change) {
    for (const std::string& name : names) {
      const std::string key = key_in(tracked.pod->ns, name);
      int& holders = claim_holders_[key];
      holders += change;
      if (holders == 0) claim_holders_.erase(key);
      mark_dependants_dirty({Kind::Claim, key});
    }
  };
  count(claims, 1);
  if (holds_any) count(exclusive_claims_.extract(held).mapped(), -1);
  if (!claims.empty()) exclusive_claims_[&tracked] = std::move(claims);
}

}  // namespace troupe::kube
