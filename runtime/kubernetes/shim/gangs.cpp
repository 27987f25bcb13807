#include "runtime/kubernetes/shim/gangs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;
using Stage = Submission::Stage;

// A placeholder that the watch has not shown after this long is created again: one that is created and deleted while
// the watch is down never shows.
constexpr Duration watch_timeout = 30s;
// The time that a gang gets to bind its other placeholders if its timeout ran out while no scheduler ran.
constexpr Duration restart_grace = 3s;

const Gang* gang_of(const Submission& submission) {
  const Gang* gang = submission.originator->app_info->gang.get();
  return gang == nullptr || gang->groups.empty() ? nullptr : gang;
}

GangPolicy policy_of(const Submission& submission) {
  return read_gang_policy(submission.originator->app_info->policy_parameters);
}

std::size_t size_of(const TaskGroup& group) { return static_cast<std::size_t>(group.min_member); }

bool is_complete(Submission& submission) {
  const std::vector<TaskGroup>& groups = gang_of(submission)->groups;
  return std::all_of(groups.begin(), groups.end(), [&](const TaskGroup& group) {
    return submission.placeholder_sets[group.name].bound.size() == size_of(group);
  });
}

// A placeholder that is bound and terminating still counts: it holds its room, and a real pod may be replacing it.
bool is_unusable(const TrackedPod& placeholder) {
  return placeholder.ended() || !placeholder.life.alive() || (placeholder.pod->terminating && !placeholder.bound());
}

// A placeholder from an earlier run under the same ID must not carry its room over to another queue, user or gang.
bool can_be_reused(const TrackedPod& placeholder, const Pod& originator) {
  const ApplicationInfo& own = *placeholder.app_info;
  const ApplicationInfo& first_info = *originator.app_info;
  return own.owner.uid == originator.uid ||
         (own.gang == first_info.gang && own.queue == first_info.queue && own.user == first_info.user);
}

std::string placeholder_sentence(const Reason& reason) {
  return "A placeholder of its gang waits. " + sentence_of(reason);
}

Event gang_event(bool warning, std::string action, std::string note) {
  return {warning, "GangScheduling", std::move(action), std::move(note)};
}

std::string random_suffix(std::mt19937_64& random) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string suffix(10, ' ');
  for (char& letter : suffix) letter = letters[random() % letters.size()];
  return suffix;
}

// The owner for new placeholders: the originator while it lives, else another real pod. Kubernetes would
// garbage-collect a placeholder whose owner is gone.
Pod owner_of(const TrackedApplication& app, const Store& store) {
  const Pod& originator = *app.submission->originator;
  const PodPtr current = store.pod(originator.uid);
  Pod owner = current && !current->terminating ? originator : *(*app.real.begin())->pod;
  owner.app_info = originator.app_info;
  owner.placeholder = false;
  return owner;
}

}  // namespace

void Gangs::start(TrackedApplication& app, bool runs) {
  Submission& submission = *app.submission;
  submission.stage = Stage::Reserving;
  for (const bool bound : {true, false}) {
    for (const TrackedPodPtr& tracked : app.placeholders) {
      if (tracked->bound() == bound) adopt_placeholder(app, tracked);
    }
  }
  if (gang_of(submission) == nullptr || runs) submission.stage = Stage::Open;
}

std::optional<Time> Gangs::timeout_origin(const TrackedApplication& app) const {
  Submission& submission = *app.submission;
  Time first_bound = never;
  bool any_waits = false;
  for (const TrackedPodPtr& tracked : app.placeholders) {
    if (is_unusable(*tracked)) continue;
    any_waits |= !tracked->bound();
    if (tracked->bound()) first_bound = std::min(first_bound, std::max(tracked->pod->scheduled, tracked->pod->created));
  }
  if (first_bound == never) return std::nullopt;
  // A restart interrupted the replacement of placeholders, so the gang gets its whole timeout to regain them.
  if (submission.stage == Stage::Reserving && !any_waits && !is_complete(submission)) return std::nullopt;
  const Duration timeout = policy_of(submission).timeout.value_or(default_placeholder_timeout);
  const Time now = context_.timers.now();
  const Duration spent = now - std::max(first_bound, submission.originator->created);
  return now - std::min(spent, timeout - restart_grace);
}

std::size_t Gangs::bound_placeholders(const Submission& submission) {
  std::size_t count = 0;
  for (const auto& [group, set] : submission.placeholder_sets) count += set.bound.size();
  return count;
}

std::string Gangs::wait_sentence(const Submission& submission) {
  Reason::Gang progress{.placed = bound_placeholders(submission)};
  for (const TaskGroup& group : gang_of(submission)->groups) progress.needed += size_of(group);
  return sentence_of({.code = Reason::Code::GangIncomplete, .gang = progress}) +
         (submission.reason ? " " + placeholder_sentence(*submission.reason) : "");
}

void Gangs::reconcile(TrackedApplication& app) {
  Submission& submission = *app.submission;
  if (submission.draining && app.placeholders.empty()) {
    submission.draining = false;
    context_.mark_pods_dirty(app);
  }
  if (submission.stage != Stage::Reserving) return;
  if (is_complete(submission)) {
    post_event(app, false, "GangReservationComplete", "Every placeholder has a node");
    enter_stage(app, Stage::Open);
  } else if (submission.accepted && !submission.backing_off) {
    create_missing(app);
  }
}

void Gangs::report_task_group(const TrackedPod& tracked) {
  const ApplicationInfo& app_info = *tracked.app_info;
  if (app_info.gang && !app_info.gang->error.empty()) {
    context_.events.post(tracked.pod, gang_event(true, "TaskGroupsError", app_info.gang->error));
  } else if (!app_info.task_group.empty()) {
    context_.events.post(tracked.pod, gang_event(false, "TaskGroupMatch",
                                                 "The pod is in the task group " + excerpt(app_info.task_group)));
  }
}

void Gangs::adopt_placeholder(TrackedApplication& app, const TrackedPodPtr& tracked) {
  Submission& submission = *app.submission;
  const Gang* gang = gang_of(submission);
  const TaskGroup* group = gang == nullptr ? nullptr : gang->find(tracked->app_info->task_group);
  PlaceholderSet* set = group == nullptr ? nullptr : &submission.placeholder_sets[group->name];
  if (set != nullptr) set->requested.erase(tracked->pod->name);
  if (set == nullptr || submission.stage != Stage::Reserving || set->present.size() == size_of(*group) ||
      is_unusable(*tracked) || !can_be_reused(*tracked, *submission.originator)) {
    terminator_.remove(tracked);
    return;
  }
  set->present.insert(tracked.get());
  if (tracked->bound()) set->bound.insert(tracked.get());
}

void Gangs::drop_placeholder(TrackedApplication& app, const TrackedPod& tracked) {
  if (!app.submission) return;
  Submission& submission = *app.submission;
  const auto set = submission.placeholder_sets.find(tracked.app_info->task_group);
  if (set == submission.placeholder_sets.end() || set->second.present.erase(&tracked) == 0) return;
  set->second.bound.erase(&tracked);
  if (submission.stage != Stage::Reserving || std::exchange(submission.backing_off, true)) return;
  // Back off before replacing the placeholder, as whatever ended it may also end the next.
  context_.timers.after(context_.back_off(submission.backoff),
                        [this, app = app.shared_from_this(), paused = app.submission] {
                          paused->backing_off = false;
                          context_.mark_dirty(*app);
                        });
}

void Gangs::handle_pod_change(TrackedApplication& app, const TrackedPodPtr& tracked) {
  if (tracked->placeholder && is_unusable(*tracked)) {
    terminator_.remove(tracked);
    drop_placeholder(app, *tracked);
  }
  if (!tracked->bound() || !app.submission || app.submission->stage != Stage::Reserving) return;
  if (!tracked->placeholder) {
    enter_stage(app, Stage::Open);  // somebody else has started the gang
    return;
  }
  PlaceholderSet& set = app.submission->placeholder_sets[tracked->app_info->task_group];
  if (!set.present.contains(tracked.get()) || !set.bound.insert(tracked.get()).second) return;
  post_event(app, false, "PlaceholderAllocated",
             fmt::format("The placeholder {} is on {}", tracked->pod->name, tracked->node()));
  refresh_statuses_soon(app);
  context_.mark_dirty(app);
}

// The core does not see the real pods yet, so users learn why the gang waits only from its placeholders' reason.
void Gangs::handle_wait(TrackedApplication& app, const ReasonPtr& reason, bool is_new_cause) {
  if (!app.submission || app.submission->stage != Stage::Reserving) return;
  const ReasonPtr before = std::exchange(app.submission->reason, reason);
  refresh_statuses_soon(app);
  if (!is_new_cause || (before && have_one_cause(*before, *reason))) return;
  context_.events.post(app.submission->originator, warning("FailedScheduling", placeholder_sentence(*reason)));
}

// A change to any placeholder changes every real pod's status, so those are refreshed once a second at most.
void Gangs::refresh_statuses_soon(TrackedApplication& app) {
  if (std::exchange(app.submission->status_refresh_due, true)) return;
  context_.timers.after(1s, [this, app = app.shared_from_this(), submission = app.submission] {
    submission->status_refresh_due = false;
    if (submission->stage != Stage::Reserving) return;
    for (const TrackedPodPtr& tracked : app->real) context_.mark_dirty(tracked);
  });
}

// The core counts a gang as complete before its binds succeed. If it then times out, no state change reports that.
void Gangs::handle_timeout(TrackedApplication& app, const TrackedPodPtr& placeholder, std::string_view why) {
  context_.events.post(placeholder->pod, gang_event(true, "PlaceholderTimeout", std::string(why)));
  if (app.submission && app.submission->stage == Stage::Reserving) time_out(app, policy_of(*app.submission).hard);
}

void Gangs::time_out(TrackedApplication& app, bool hard) {
  const std::string why = "The gang did not get all its placeholders in time";
  post_event(app, true, "PlaceholderTimeOut", why);
  if (hard) {
    for (const TrackedPodPtr& tracked : app.real) {
      if (tracked->node().empty()) terminator_.fail(tracked, "ResourceReservationTimeout", why);
    }
  } else {
    post_event(app, true, "GangSchedulingFailed", "The pods will be scheduled one by one");
  }
  enter_stage(app, hard ? Stage::Failed : Stage::Dissolved);
}

void Gangs::delete_placeholders(TrackedApplication& app) {
  if (app.submission) app.submission->placeholder_sets.clear();
  if (std::exchange(app.cleared, true)) return;
  for (const TrackedPodPtr& tracked : app.placeholders) terminator_.remove(tracked);
}

void Gangs::enter_stage(TrackedApplication& app, Stage stage) {
  app.submission->stage = stage;
  app.submission->draining = stage == Stage::Dissolved;
  if (stage != Stage::Open) delete_placeholders(app);
  context_.mark_pods_dirty(app);
  context_.mark_dirty(app);
}

void Gangs::create_missing(TrackedApplication& app) {
  std::size_t count = 0;
  for (const TaskGroup& group : gang_of(*app.submission)->groups) {
    PlaceholderSet& set = app.submission->placeholder_sets[group.name];
    for (; set.present.size() + set.requested.size() < size_of(group); ++count) {
      std::string name = placeholder_name(app.submission->originator->app_info->application, group.name,
                                          random_suffix(context_.random));
      set.requested.insert(name);
      create({app.shared_from_this(), app.submission, &group, std::move(name)});
    }
  }
  if (count > 0) post_event(app, false, "CreatingPlaceholders", fmt::format("Creating {} placeholders", count));
}

bool Gangs::PlaceholderRequest::wanted() const {
  const std::shared_ptr<Submission> owner = submission.lock();
  return owner && owner == app->submission && owner->stage == Stage::Reserving &&
         owner->placeholder_sets[group->name].requested.contains(name);
}

// Every retry uses the same name, so that it cannot create a second pod.
void Gangs::create(const PlaceholderRequest& request) {
  const auto make = [this, request]() -> std::optional<Call> {
    if (!request.wanted()) return std::nullopt;
    return create_placeholder(owner_of(*request.app, context_.store), *request.group, request.name,
                              context_.options.placeholder);
  };
  context_.writes.add(WritePriority::Change,
                      {make, [this, request](const Answer& answer) { return handle_answer(request, answer); }});
}

bool Gangs::handle_answer(const PlaceholderRequest& request, const Answer& answer) {
  if (!request.wanted()) return true;
  if (answer.transient()) return false;
  if (answer.ok() || answer.status == 409) {
    context_.timers.after(watch_timeout, [this, request] { create(request); });
  } else {
    post_event(*request.app, true, "PlaceholderCreateFailed",
               "The pods will be scheduled one by one: " + describe(answer));
    enter_stage(*request.app, Stage::Dissolved);
  }
  return true;
}

void Gangs::post_event(const TrackedApplication& app, bool warning, std::string action, std::string note) {
  context_.events.post(app.submission->originator, gang_event(warning, std::move(action), std::move(note)));
}

}  // namespace troupe::kube
