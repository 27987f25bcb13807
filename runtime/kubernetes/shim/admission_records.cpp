#include "runtime/kubernetes/shim/admission_records.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/application_grouper.hpp"
#include "runtime/kubernetes/shim/gang_rules.hpp"

namespace troupe::kube {
namespace {

void keep_later_record(std::optional<AdmissionRecord>& kept, const AdmissionRecord& other) {
  if (!kept || std::pair(kept->bound, kept->backfilled) < std::pair(other.bound, other.backfilled)) kept = other;
}

// A gang that has only its placeholders bound continues their run if it has a pod from that time. Otherwise an earlier
// run under the same ID has left them.
void take_record_of_placeholders(TrackedApplication& app) {
  absl::flat_hash_set<std::string_view> uids;
  const TrackedPod* oldest = nullptr;
  for (const TrackedPodPtr& tracked : app.real) {
    uids.insert(tracked->pod->uid);
    if (oldest == nullptr || tracked->pod->created < oldest->pod->created) oldest = tracked.get();
  }
  for (const TrackedPodPtr& placeholder : app.placeholders) {
    const AdmissionRecord* record = placeholder->record.get();
    if (record == nullptr || !placeholder->life.alive() || placeholder->ended()) continue;
    if (uids.contains(record->originator.uid) ||
        (oldest->pod->created < record->bound && !contradicts(*oldest->app_info, *record->terms))) {
      keep_later_record(app.record, *record);
    }
  }
}

// A gang that has lost all its members begins a new run, with its whole running-time limit.
bool gang_starts_anew(const TrackedApplication& app, const Context& context) {
  const Pod& originator = *app.submission->originator;
  const auto runs = [](const TrackedPodPtr& tracked) {
    return !tracked->node().empty() && tracked->life.alive() && !tracked->pod->terminating;
  };
  return gang_rules_of(originator, context.store) && std::ranges::none_of(app.real, runs);
}

}  // namespace

void read_pod_terms(TrackedPod& tracked, Context& context) {
  const Pod& pod = *tracked.pod;
  tracked.app_info = pod.app_info;
  if (!pod.admission_record) return;
  Interners& interners = context.store.interners();
  std::string problem;
  std::optional<AdmissionRecord> record = read_admission_record(pod, context.store.options(), interners, problem);
  if (!record) {
    context.events.post(tracked.pod, warning("InvalidObject", problem));
    return;
  }
  // Relabelling a pod does not move it to another application or task group.
  ApplicationInfo own = *pod.app_info;
  own.application = record->terms->application;
  own.workload = record->terms->workload;
  own.has_id = record->terms->has_id;
  own.task_group = record->task_group;
  tracked.app_info = interners.app_infos.share(std::move(own));
  tracked.record = std::make_unique<const AdmissionRecord>(std::move(*record));
}

void take_record_from(TrackedPod& tracked, TrackedApplication& app) {
  const std::unique_ptr<const AdmissionRecord> record = std::move(tracked.record);
  if (record && !app.submission) keep_later_record(app.record, *record);
}

void choose_record(TrackedApplication& app) {
  const bool runs =
      std::ranges::any_of(app.real, [](const TrackedPodPtr& tracked) { return !tracked->node().empty(); });
  if (app.record && (!app.record->admission || (app.was_submitted && !runs))) app.record.reset();
  if (!app.record && !app.placeholders.empty()) take_record_of_placeholders(app);
}

void apply_record(TrackedApplication& app, ApplicationSpec& spec) {
  const Pod& originator = *app.submission->originator;
  if (app.record) {
    spec.admission = app.record->admission;
    spec.started = app.record->started;
    spec.backfilled = app.record->backfilled;
  } else {
    app.record = {.ns = originator.ns,
                  .originator = {originator.name, originator.uid},
                  .owner = originator.owner,
                  .created = originator.created};
  }
  app.record->application = app.name;
  app.record->terms = originator.app_info;
  spec.since = originator.created;
  spec.stores_admission = true;
  app.was_submitted = true;
}

// Work that runs must not wait for a look-up. If its record has no groups either, the one that it is charged to will
// do.
void resolve_user(TrackedApplication& app, ApplicationSpec& spec, const Context& context) {
  const Time now = context.timers.now();
  const ApplicationInfo& terms = *app.submission->originator->app_info;
  if (!app.record || !context.placer.needs_groups(terms)) {
    context.placer.resolve(spec, now);
  } else if (!app.record->resolved_groups.empty()) {
    spec.user.groups = app.record->resolved_groups;
  } else if (context.placer.knows_groups(terms, now)) {
    context.placer.resolve(spec, now);
    app.record->resolved_groups = spec.user.groups;
  } else {
    spec.user.groups = {spec.user.name};
    if (spec.admission && !spec.admission->group.empty()) spec.user.groups.push_back(spec.admission->group);
  }
}

void note_placement(TrackedApplication& app, const TrackedPod& tracked, const Placed& placed, const Context& context) {
  if (!app.record || !app.submission) return;
  const Pod& pod = *tracked.pod;
  const Time now = context.timers.now();
  // Only the first placement of a step is looked into, as that takes a pass over the pods.
  if (pod.node.empty() && app.record->bound != now && app.record->bound != Time() && gang_starts_anew(app, context)) {
    app.record->started = never;
    app.record->bound = Time();
  }
  if (!tracked.placeholder) app.record->bound = now;
  app.record->admission = placed.admission;
  app.record->backfilled = placed.backfilled;
  const Time start = pod.node.empty() ? now : std::max(pod.scheduled, pod.created);
  app.record->started = std::min(app.record->started, start);
}

// In these states the application has lost all its allocations, and its running time counts from the next one.
void note_state(TrackedApplication& app, ApplicationState state) {
  if (app.record && (state == ApplicationState::Completing || state == ApplicationState::Resuming)) {
    app.record->started = never;
  }
}

std::string record_for_binding(const TrackedPod& tracked) {
  const TrackedApplication* app = tracked.app;
  if (app == nullptr || !app->record || !app->record->admission) return {};
  return write_admission_record(*app->record, *tracked.pod, tracked.app_info->task_group);
}

}  // namespace troupe::kube
