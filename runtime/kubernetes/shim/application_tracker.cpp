#include "runtime/kubernetes/shim/application_tracker.hpp"

#include <algorithm>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/shim/admission_records.hpp"
#include "runtime/kubernetes/shim/finished_records.hpp"
#include "runtime/kubernetes/shim/originator.hpp"

namespace troupe::kube {

bool ApplicationTracker::belongs(const TrackedPod& tracked) const {
  const Pod& pod = *tracked.pod;
  if (tracked.life.gone() || !pod.ours()) return false;
  if (tracked.app_info ? tracked.placeholder : pod.placeholder) return true;
  if (tracked.ended()) return false;
  if (!tracked.node().empty()) return true;
  if (pod.extras->awaits_pod_group) return false;
  // The pod waits for its namespace, whose watch may lag, because the namespace's annotations are read only once.
  return tracked.life.end_state() != EndState::Failing && !tracked.life.rejected() && !pod.gated && !pod.terminating &&
         context_.store.find_namespace(pod.ns) != nullptr;
}

// Pods leave before others join, and the oldest real pod joins first, so the result does not depend on list order. Pods
// with an admission record go before the rest, so that their applications get their names and queues back.
void ApplicationTracker::assign_pods(const std::vector<TrackedPodPtr>& pods) {
  std::vector<Newcomer> joining;
  for (const TrackedPodPtr& tracked : pods) {
    gangs_.note_gates(*tracked);
    if (tracked->app != nullptr && !belongs(*tracked)) leave(tracked);
    if (tracked->app == nullptr || tracked->app->submission) group_waits_.forget(tracked);
    if (tracked->life.rejected() &&
        (tracked->ended() || tracked->bound() || tracked->app_info != tracked->pod->app_info))
      retry(tracked);
    if (tracked->app != nullptr || !belongs(*tracked)) continue;
    // A pod that comes back after waiting for its PodGroup takes that as it is now.
    if (!tracked->app_info || tracked->pod->pod_group) {
      read_pod_terms(*tracked, context_);
      tracked->placeholder = tracked->pod->placeholder;
    }
    joining.push_back({tracked});
  }
  if (!std::exchange(has_loaded_, true)) lend_finished_records(joining, context_);
  join_in_order(joining);
  for (const TrackedPodPtr& tracked : pods) {
    if (tracked->app == nullptr) continue;
    acts_.handle_pod(*tracked->app, tracked);
    gangs_.handle_pod_change(*tracked->app, tracked);
  }
}

void ApplicationTracker::join_in_order(std::vector<Newcomer>& joining) {
  const auto rank = [](const Newcomer& newcomer) {
    const TrackedPod& tracked = *newcomer.tracked;
    const AdmissionRecord* record = tracked.record.get();
    return std::tuple(tracked.placeholder, record != nullptr ? record->created : never,
                      record != nullptr && !tracked.pod->terminating, tracked.pod->created, tracked.arrival);
  };
  std::sort(joining.begin(), joining.end(), [&](auto& left, auto& right) { return rank(left) < rank(right); });
  for (Newcomer& newcomer : joining) {
    if (waits_for_groups(newcomer)) continue;
    if (newcomer.tracked->placeholder) {
      join_as_placeholder(newcomer.tracked, application_for_placeholder(newcomer));
    } else {
      join(newcomer);
    }
  }
}

// A pod needs no groups to go back to its recorded application, or to join a live one of its user by its ID. A
// placeholder waits with its gang's pods, as it would be deleted if it came alone.
bool ApplicationTracker::waits_for_groups(Newcomer& newcomer) {
  const TrackedPod& tracked = *newcomer.tracked;
  if (!context_.placer.needs_groups(*tracked.app_info) || (tracked.record && !tracked.placeholder)) return false;
  return !grouper_.has_live_application(newcomer) && group_waits_.holds_back(newcomer.tracked);
}

// An application without a record is judged anew, and any of its pods may turn out to be its originator.
bool ApplicationTracker::waits_for_groups(const TrackedApplication& app) {
  bool waits = false;
  for (const TrackedPodPtr& tracked : app.real) {
    const std::string before = tracked->group_wait ? tracked->group_wait->reason : "";
    group_waits_.forget(tracked);
    if (app.record || !group_waits_.holds_back(tracked)) continue;
    waits = true;
    if (tracked->group_wait->reason != before) context_.mark_dirty(tracked);
  }
  return waits;
}

void ApplicationTracker::join(Newcomer& newcomer) {
  const TrackedPodPtr& tracked = newcomer.tracked;
  TrackedApplication* found = grouper_.application_to_join(newcomer);
  if (found != nullptr && found->submission && reject_if_superseded(tracked, *found->submission->originator)) return;
  TrackedApplication& app = found != nullptr ? *found : start_application(newcomer);
  tracked->app = &app;
  grouper_.add_real(app, newcomer);
  take_record_from(*tracked, app);
  acts_.handle_pod(app, tracked);
  context_.mark_dirty(app);
  if (tracked->bound()) return;
  context_.events.post(tracked->pod, normal("Scheduling", "Waiting in the application " + excerpt(app.name)));
  gangs_.report_task_group(*tracked);
  // An ID that is shared by mistake would otherwise split a gang in silence.
  const auto& own = tracked->pod->pod_group;
  if (const auto& first = (*app.real.begin())->pod->pod_group; own && first && *own != *first) {
    context_.events.post(
        tracked->pod,
        warning("GangScheduling", "The pod's application ID is also that of the PodGroup " + excerpt(first->name) +
                                      ", but an application has only one gang. Give each its own ID, or none"));
  }
}

void ApplicationTracker::join_as_placeholder(const TrackedPodPtr& tracked, TrackedApplication& app) {
  tracked->app = &app;
  app.placeholders.insert(tracked);
  app.cleared = false;
  context_.mark_dirty(app);
  if (app.submission) gangs_.adopt_placeholder(app, tracked);
}

TrackedApplication& ApplicationTracker::application_for_placeholder(Newcomer& newcomer) {
  const TrackedPod& tracked = *newcomer.tracked;
  const TrackedPodPtr owner = pods_.find(tracked.app_info->owner.uid);
  if (owner && owner->app != nullptr && owner->pod->ns == tracked.pod->ns &&
      owner->app_info->application == tracked.app_info->application) {
    return *owner->app;
  }
  TrackedApplication* last = grouper_.last_application_of(newcomer);
  return last != nullptr ? *last : grouper_.add(newcomer, "");
}

// The new application inherits the placeholders that the last run has left, and keeps those that suit it.
TrackedApplication& ApplicationTracker::start_application(Newcomer& first) {
  std::string name = grouper_.free_name(*first.tracked);
  TrackedApplication* last = grouper_.last_application_of(first);
  PodSet inherited;
  if (last != nullptr && last->real.empty()) {
    retire(*last);
    inherited = std::exchange(last->placeholders, {});
  }
  if (TrackedApplication* holder = grouper_.find(name)) retire(*holder);
  TrackedApplication& app = grouper_.add(first, std::move(name));
  for (const TrackedPodPtr& tracked : inherited) join_as_placeholder(tracked, app);
  return app;
}

void ApplicationTracker::leave(const TrackedPodPtr& tracked) {
  TrackedApplication& app = *std::exchange(tracked->app, nullptr);
  if (tracked->placeholder) {
    app.placeholders.erase(tracked);
  } else {
    ApplicationGrouper::remove_real(app, tracked);
  }
  gangs_.handle_leave(app, *tracked);
  context_.mark_dirty(app);
  if (!app.real.empty() || (tracked->placeholder && !app.placeholders.empty())) return;
  app.emptied = context_.timers.now();
  context_.timers.after(context_.options.completing_timeout, [this, weak = app.weak_from_this()] {
    if (const TrackedApplicationPtr idle = weak.lock()) context_.mark_dirty(*idle);
  });
}

void ApplicationTracker::reconcile(TrackedApplication& app) {
  if (!app.real.empty() && !app.submission) submit(app);
  acts_.reconcile(app);
  if (app.real.empty()) {
    reconcile_idle(app);
  } else if (app.submission) {
    gangs_.reconcile(app);
  }
}

void ApplicationTracker::submit(TrackedApplication& app) {
  // It waits for the next request, so that the core ends the old application of this name before it answers for the
  // new.
  if (removed_names_.contains(app.name)) {
    successors_.push_back(app.shared_from_this());
    return;
  }
  choose_record(app);
  if (waits_for_groups(app)) return;
  const PodPtr originator = originator_of(app, context_);
  for (const TrackedPodPtr& tracked : app.real) reject_if_superseded(tracked, *originator);
  app.submission = std::make_shared<Submission>(Submission{originator});
  const bool runs = std::any_of(app.real.begin(), app.real.end(),
                                [](const TrackedPodPtr& tracked) { return !tracked->node().empty(); });
  gangs_.start(app);
  const Namespace* ns = context_.store.find_namespace(originator->ns);
  ApplicationSpec spec = application_of(*originator, ns, runs || Gangs::has_bound_placeholders(*app.submission));
  spec.name = app.name;
  spec.renews_placeholders = true;
  if (app.submission->gang) spec.gang_rules = app.submission->gang->sent;
  apply_record(app, spec);
  spec.created = gangs_.timeout_origin(app);
  if (ns != nullptr) {
    for (const std::string& text : ns->warnings) context_.events.post(originator, warning("InvalidObject", text));
  }
  resolve_user(app, spec, context_);
  ++unanswered_[app.name];
  context_.inputs.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  context_.mark_pods_dirty(app);
}

void ApplicationTracker::reconcile_idle(TrackedApplication& app) {
  const Submission* submission = app.submission.get();
  const bool long_idle = later(app.emptied, context_.options.completing_timeout) <= context_.timers.now();
  // A gang that has started keeps its placeholders for a while, as its controller may be about to create more pods.
  if (submission == nullptr || !submission->gang || !submission->gang->has_started || long_idle) {
    gangs_.delete_placeholders(app);
  }
  if (!app.placeholders.empty()) return;
  if (submission != nullptr) {
    // The shim must remove an application that never asked, or emptied while Resuming: the core completes neither.
    const bool ending =
        submission->state == ApplicationState::Completing || submission->state == ApplicationState::Failing;
    if (!submission->accepted || (submission->has_asked && (ending || !long_idle))) return;
    removals_.push_back({app.name});
    removed_names_.insert(app.name);
    app.submission.reset();
  }
  grouper_.erase(app);
}

// Ends an application that has no real pod, because a new one needs its name or its placeholders.
void ApplicationTracker::retire(TrackedApplication& app) {
  if (app.submission) {
    removals_.push_back({.application = app.name, .completes = true});
    removed_names_.insert(app.name);
  }
  end_submission(app);
  grouper_.drop_name(app);
}

bool ApplicationTracker::send_removals() {
  for (RemoveApplication& removal : std::exchange(removals_, {})) context_.inputs.emplace_back(std::move(removal));
  removed_names_.clear();
  for (const TrackedApplicationPtr& app : successors_) context_.mark_dirty(*app);
  return !std::exchange(successors_, {}).empty();
}

void ApplicationTracker::handle(const ApplicationVerdict& verdict) {
  if (--unanswered_[verdict.application] > 0) return;
  unanswered_.erase(verdict.application);
  TrackedApplication* app = grouper_.find(verdict.application);
  if (app == nullptr || !app->submission) return;
  context_.mark_dirty(*app);
  if (verdict.refusal.empty()) {
    app->submission->accepted = true;
    return;
  }
  // A pod that names another queue, user or gang gets a verdict of its own.
  const ApplicationInfo& first_info = *app->submission->originator->app_info;
  for (const TrackedPodPtr& tracked : app->real) {
    if (tracked->node().empty() && !contradicts(*tracked->app_info, first_info)) reject(tracked, verdict.refusal);
  }
  gangs_.delete_placeholders(*app);
  end_submission(*app);
}

// A pod that was rejected must not get in on the terms of a pod that came after it, at a reload or a restart.
bool ApplicationTracker::reject_if_superseded(const TrackedPodPtr& tracked, const Pod& originator) {
  const Pod& pod = *tracked->pod;
  if (pod.created > originator.created || !tracked->node().empty()) return false;
  if (!contradicts(*tracked->app_info, *originator.app_info)) return false;
  const TrackedPodPtr first = pods_.find(originator.uid);
  if (pod.created == originator.created && (!first || first->arrival <= tracked->arrival)) return false;
  if (!context_.placer.knows_groups(*tracked->app_info, context_.timers.now())) return false;
  const std::string refusal = context_.placer.place(pod, *tracked->app_info, context_.timers.now()).refusal;
  if (refusal.empty()) return false;
  reject(tracked, refusal);
  context_.mark_dirty(tracked);
  return true;
}

// Two kinds of pod are not failed. The controller of one that always restarts would replace it at once, and for ever.
// One that has been told why it waits was admitted before, and would not be judged again but for a restart.
void ApplicationTracker::reject(const TrackedPodPtr& tracked, const std::string& why) {
  if (!tracked->pod->restarts_always && !was_told_to_wait(*tracked->pod)) {
    terminator_.fail(tracked, "ApplicationRejected", why);
    return;
  }
  if (!tracked->life.apply(BindEvent::ApplicationRejected)) return;
  tracked->setbacks.edit().last_failure =
      "Its application is rejected: " + why + ". It is tried again when the configuration changes.";
  rejected_[tracked->pod->ns].insert(tracked);
  context_.events.post(tracked->pod, warning("ApplicationRejected", tracked->setbacks->last_failure));
}

void ApplicationTracker::retry(const TrackedPodPtr& tracked) {
  if (!tracked->life.apply(BindEvent::Retried)) return;
  tracked->app_info = tracked->pod->app_info;
  const auto others = rejected_.find(tracked->pod->ns);
  if (others->second.erase(tracked) > 0 && others->second.empty()) rejected_.erase(others);
}

void ApplicationTracker::handle_reload() {
  // A waiting gang's queue may have ceased to place gangs whole.
  std::vector<TrackedApplication*> gangs;
  for (const TrackedApplicationPtr& app : grouper_.all()) {
    if (app->submission && app->submission->gang && app->submission->gang->is_starting()) gangs.push_back(app.get());
  }
  std::ranges::sort(gangs, {}, &TrackedApplication::name);
  for (TrackedApplication* app : gangs) context_.mark_dirty(*app);
  while (!rejected_.empty()) retry_rejected_in(std::string(rejected_.begin()->first));
}

void ApplicationTracker::retry_rejected_in(const std::string& ns) {
  const auto found = rejected_.find(ns);
  if (found == rejected_.end()) return;
  for (const TrackedPodPtr& tracked : PodSet(found->second)) {
    retry(tracked);
    context_.mark_dirty(tracked);
  }
}

void ApplicationTracker::handle(const StateChange& change) {
  TrackedApplication* app = grouper_.find(change.application);
  // A state change that comes before the verdict is about an earlier application with this name.
  if (app == nullptr || !app->submission || !app->submission->accepted) return;
  if (change.state == ApplicationState::Expired) return;
  app->submission->state = change.state;
  note_state(*app, change.state);
  if (change.state == ApplicationState::Failing || change.state == ApplicationState::Resuming) {
    gangs_.time_out(*app, change.state == ApplicationState::Failing);
  } else if (!is_live(change.state)) {
    end_submission(*app);
  }
}

// The recovery queue has no limits. So the application keeps only the pods that run, and the others are judged anew.
void ApplicationTracker::handle(const TrackedPodPtr& tracked, const Placed& placed) {
  TrackedApplication* app = tracked->app;
  if (app == nullptr || !placed.admission) return;
  if (placed.admission->queue != recovery_queue) {
    note_placement(*app, *tracked, placed, context_);
    return;
  }
  if (std::exchange(app->in_recovery, true)) return;
  gangs_.delete_placeholders(*app);
  for (const TrackedPodPtr& member : PodSet(app->real)) {
    if (member->bound()) continue;
    member->life.apply(CoreEvent::Invalidated);
    leave(member);
    context_.mark_dirty(member);
  }
}

// The core drops asks that reach an ended application, so every pod is sent again under the next submission.
void ApplicationTracker::end_submission(TrackedApplication& app) {
  app.submission.reset();
  for (const PodSet* pods : {&app.placeholders, &app.real}) {
    for (const TrackedPodPtr& tracked : *pods) tracked->life.apply(CoreEvent::Invalidated);
  }
  context_.mark_pods_dirty(app);
  context_.mark_dirty(app);
}

}  // namespace troupe::kube
