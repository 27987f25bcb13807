#include "runtime/kubernetes/shim/gangs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/shim/gang_marks.hpp"
#include "runtime/kubernetes/shim/gang_rules.hpp"
#include "runtime/kubernetes/shim/gang_sentences.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;
using Stage = Submission::Stage;
using MemberState = GangRoster::MemberState;

// The time that a gang gets to bind its other placeholders if its timeout ran out while no scheduler ran.
constexpr Duration restart_grace = 3s;
// A controller creates its pods one after another, so a member counts as missing only after this long with no new one.
constexpr Duration arrival_gap = 1s;

GangPolicy policy_of(const Submission& submission) {
  return read_gang_policy(submission.originator->app_info->policy_parameters);
}

Duration timeout_of(const Submission& submission) {
  return policy_of(submission).timeout.value_or(default_placeholder_timeout);
}

bool is_soft(const Submission& submission) {
  return task_groups_of(submission) != nullptr && !policy_of(submission).hard;
}

// How many placeholders each task group should have now.
Headcount wanted_placeholders(const Submission& submission) {
  if (!submission.gang || task_groups_of(submission) == nullptr) return {};
  const TrackedGang& gang = *submission.gang;
  if (gang.gated > 0) return {};
  if (submission.stage == Stage::Reserving) return gang.lack_with({}).by_group;
  if (submission.stage != Stage::Open || !gang.is_starting()) return {};
  return gang.lack_with(gang.roster.unstarted()).by_group;
}

Time first_bind_of(const PodSet& placeholders, const Store& store) {
  Time first = never;
  for (const TrackedPodPtr& tracked : placeholders) {
    if (is_unusable(*tracked, store) || !tracked->bound()) continue;
    first = std::min(first, std::max(tracked->pod->scheduled, tracked->pod->created));
  }
  return first;
}

}  // namespace

bool is_outside_gang(const TrackedPod& tracked, const Store& store) {
  const Submission& submission = *tracked.app->submission;
  if (submission.gang && submission.gang->source == submission.originator) return false;
  return tracked.app_info->gang || !gang_rules_of(*tracked.pod, store);
}

void Gangs::start(TrackedApplication& app) {
  Submission& submission = *app.submission;
  if (gang_rules_of(*submission.originator, context_.store)) track(app, submission.originator);
  for (const TrackedPodPtr& tracked : app.real) {
    if (!submission.gang && !is_outside_gang(*tracked, context_.store)) track(app, tracked->pod);
  }
  Headcount wanted;
  if (TrackedGang* gang = submission.gang.get()) {
    const GangMark mark = gang_mark_on(app);
    gang->is_marked = mark != GangMark::None;
    gang->rules.was_starting = mark == GangMark::Starting && !gang->started;
    if (mark == GangMark::Dissolved) {
      submission.stage = Stage::Dissolved;
      submission.draining = true;
    } else if (mark == GangMark::None && gang->roster[MemberState::Started].empty() && gang->is_starting() &&
               uses_placeholders_for_all(app)) {
      submission.stage = Stage::Reserving;
      gang->create_after = {};
    }
    if (submission.stage != Stage::Dissolved && task_groups_of(submission) != nullptr)
      wanted = gang->rules.minimum.by_group;
    if (submission.stage != Stage::Dissolved) gang->sent = std::make_shared<const GangRules>(gang->rules);
    if (gang->rules.was_starting) fall_back_at(app, later(context_.timers.now(), timeout_of(submission)));
  }
  for (const bool bound : {true, false}) {
    for (const TrackedPodPtr& tracked : app.placeholders) {
      if (tracked->bound() == bound) placeholders_.adopt(app, tracked, wanted);
    }
  }
}

void Gangs::track(TrackedApplication& app, PodPtr source) {
  app.submission->gang = std::make_unique<TrackedGang>(TrackedGang{.source = std::move(source)});
  TrackedGang& gang = *app.submission->gang;
  for (const TrackedPodPtr& tracked : app.real) {
    if (!is_outside_gang(*tracked, context_.store)) gang.roster.update(tracked, context_.store);
  }
  // A Spark driver creates its executors only once it runs.
  if (find_label(gang.source->labels, "spark-role") == nullptr) gang.create_after = context_.timers.now() + arrival_gap;
  take_stock(app);
}

bool Gangs::uses_placeholders_for_all(const TrackedApplication& app) const {
  const Submission& submission = *app.submission;
  const Admission* admission = app.record ? app.record->admission.get() : nullptr;
  const ApplicationInfo& app_info = *submission.originator->app_info;
  return task_groups_of(submission) != nullptr && app_info.topology.empty() && app_info.preferred_topology.empty() &&
         !context_.placer.places_gangs_whole(*submission.originator, admission, context_.timers.now());
}

std::optional<Time> Gangs::timeout_origin(const TrackedApplication& app) const {
  const Submission& submission = *app.submission;
  const Time first_bound = first_bind_of(app.placeholders, context_.store);
  // A gang that was starting has had all its placeholders, and must not fail for the time that no scheduler ran.
  if (first_bound == never || submission.gang->rules.was_starting) return std::nullopt;
  const Time now = context_.timers.now();
  const Duration spent = now - std::max(first_bound, submission.originator->created);
  return now - std::min(spent, timeout_of(submission) - restart_grace);
}

bool Gangs::has_bound_placeholders(const Submission& submission) {
  return submission.gang && !submission.gang->bound_placeholders().empty();
}

void Gangs::reconcile(TrackedApplication& app) {
  Submission& submission = *app.submission;
  if (submission.draining && app.placeholders.empty()) {
    submission.draining = false;
    context_.mark_pods_dirty(app);
  }
  if (!submission.gang) return;
  TrackedGang& gang = *submission.gang;
  take_stock(app);
  if (task_groups_of(submission) != nullptr) wait_for_gates(app);
  if (submission.stage == Stage::Reserving && (gang.started || !gang.roster[MemberState::Started].empty())) {
    enter_stage(app, Stage::Open);  // somebody else has started the gang
  } else if (submission.stage == Stage::Reserving && gang.lack_with(gang.bound_placeholders()).empty()) {
    const Headcount unblocked = gang.roster[MemberState::Waiting];
    if (gang.lack_with(unblocked).total() == gang.lack_with(gang.roster.unstarted()).total()) {
      open_after_marking(app, GangMark::Starting);
    }
  }
  if (task_groups_of(submission) != nullptr) placeholders_.provide(app, wanted_placeholders(submission));
  if (!gang.refusal.empty()) handle_refusal(app);
  mark_direct_start(app);
  send_rules(app);
  barrier_.reconcile(app);
}

// Works out the gang's rules, and whether it has started, as the core will from the same pods.
void Gangs::take_stock(TrackedApplication& app) const {
  TrackedGang& gang = *app.submission->gang;
  const bool was_starting = gang.rules.was_starting;
  gang.rules = gang_rules_of(*gang.source, context_.store).value_or(GangRules());
  const Headcount& running = gang.roster[MemberState::Started];
  const bool runs = gang.rules.indivisible ? gang.any_member_in(running) : !running.empty();
  if (std::exchange(gang.runs, runs) && !runs) gang.roster.begin_run(context_.store);
  for (const auto& [group, count] : gang.roster.succeeded()) {
    if (gang.rules.minimum.counts(group)) gang.rules.minimum.succeeded.add(group, count);
  }
  const bool started = runs || gang.lack_with({}).empty();
  if (std::exchange(gang.started, started) != started) ++gang.run;
  gang.falls_back &= !started;
  gang.is_marked &= !started;
  gang.has_started |= !running.empty();
  gang.rules.was_starting = was_starting && !started;
}

// A gang holds nothing while a member that it needs is gated, so that its timeout does not run meanwhile.
void Gangs::wait_for_gates(TrackedApplication& app) {
  TrackedGang& gang = *app.submission->gang;
  gated_.follow(app);
  std::int64_t gated = 0;
  if (const Headcount behind_gates = gated_.of(app); !behind_gates.empty() && gang.is_starting()) {
    const Headcount existing = gang.roster.unstarted();
    gated = gang.lack_with(existing).total() - gang.lack_with(existing + behind_gates).total();
  }
  if ((std::exchange(gang.gated, gated) > 0) == (gated > 0)) return;
  if (gated > 0) placeholders_.delete_all(app);
  context_.mark_pods_dirty(app);
}

void Gangs::send_rules(TrackedApplication& app) {
  TrackedGang& gang = *app.submission->gang;
  const bool is_a_gang = gang.rules.minimum.members > 0 && app.submission->stage != Stage::Dissolved;
  if (is_a_gang ? gang.sent && *gang.sent == gang.rules : !gang.sent) return;
  gang.sent = is_a_gang ? std::make_shared<const GangRules>(gang.rules) : nullptr;
  context_.inputs.emplace_back(SetGangRules{app.name, gang.sent});
}

void Gangs::handle_refusal(TrackedApplication& app) {
  Submission& submission = *app.submission;
  TrackedGang& gang = *submission.gang;
  if (submission.stage != Stage::Reserving && submission.stage != Stage::Open) return;
  if (is_soft(submission)) {
    if (gang.refused_for_good || gang.refused_since + lasting_refusal <= context_.timers.now()) dissolve(app);
  } else if (submission.stage == Stage::Reserving && gang.lack_with(gang.roster.unstarted()).empty()) {
    open_after_marking(app, GangMark::WithoutPlaceholders);
  }
}

// The placeholders are about to go, so the mark must be there first: nothing else would tell a new process of them.
void Gangs::open_after_marking(TrackedApplication& app, GangMark mark) {
  if (std::exchange(app.submission->gang->marking, true)) return;
  app.submission->gang->is_marked = true;
  if (mark == GangMark::Starting) post_event(app, false, "GangReservationComplete", "Every placeholder has a node");
  write_gang_mark(
      context_, *app.real.begin(), mark, [this, mark, app = app.shared_from_this(), submission = app.submission] {
        if (app->submission != submission || submission->stage != Stage::Reserving) return;
        const Time first_bound = std::min(first_bind_of(app->placeholders, context_.store), context_.timers.now());
        if (mark == GangMark::Starting) fall_back_at(*app, later(first_bound, timeout_of(*submission)));
        enter_stage(*app, Stage::Open);
      });
}

// A gang that has run before, or whose queue placed gangs whole when it came, waits without placeholders for the
// members that exist. Without the mark, a new process would create placeholders for them all.
void Gangs::mark_direct_start(TrackedApplication& app) {
  TrackedGang& gang = *app.submission->gang;
  if (gang.is_marked || app.submission->stage != Stage::Open || !gang.is_starting() || !uses_placeholders_for_all(app))
    return;
  const auto waits = [](const TrackedPodPtr& each) { return each->node().empty() && !each->pod->terminating; };
  const auto carrier = std::ranges::find_if(app.real, waits);
  gang.is_marked = carrier != app.real.end();
  if (gang.is_marked) write_gang_mark(context_, *carrier, GangMark::WithoutPlaceholders);
}

// The core's timer stops with the last placeholder, and a gang gives up those that its members cannot use.
void Gangs::fall_back_at(TrackedApplication& app, Time time) {
  if (!is_soft(*app.submission)) return;
  app.submission->gang->falls_back = true;
  if (app.submission->gang->held) return;
  context_.timers.after(
      std::max(time - context_.timers.now(), restart_grace),
      [this, weak = app.weak_from_this(), of = std::weak_ptr(app.submission), run = app.submission->gang->run] {
        const TrackedApplicationPtr app = weak.lock();
        if (!app || !app->submission || app->submission != of.lock()) return;
        const TrackedGang& gang = *app->submission->gang;
        if (app->submission->stage == Stage::Open && gang.run == run && gang.is_starting()) time_out(*app, false);
      });
}

// Time under a hold costs a gang nothing, so its timeout starts again at the release.
void Gangs::note_hold(TrackedApplication& app, bool held) {
  TrackedGang* gang = app.submission ? app.submission->gang.get() : nullptr;
  if (gang == nullptr || std::exchange(gang->held, held) == held) return;
  ++gang->run;
  if (gang->falls_back) fall_back_at(app, later(context_.timers.now(), timeout_of(*app.submission)));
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
  placeholders_.adopt(app, tracked, wanted_placeholders(*app.submission));
}

void Gangs::handle_pod_change(TrackedApplication& app, const TrackedPodPtr& tracked) {
  if (tracked->placeholder) {
    handle_placeholder_change(app, tracked);
    return;
  }
  if (!app.submission) return;
  Submission& submission = *app.submission;
  if (!is_outside_gang(*tracked, context_.store)) {
    if (!submission.gang) track(app, tracked->pod);
    TrackedGang& gang = *submission.gang;
    if (!gang.roster.contains(*tracked) && submission.stage == Stage::Open) {
      gang.create_after = std::max(gang.create_after, context_.timers.now() + arrival_gap);
    }
  } else if (!submission.gang || !submission.gang->roster.contains(*tracked)) {
    return;
  }
  submission.gang->roster.update(tracked, context_.store);
  context_.mark_dirty(app);
}

void Gangs::handle_sync(const TrackedPodPtr& tracked) {
  TrackedApplication* app = tracked->app;
  TrackedGang* gang = app != nullptr && app->submission ? app->submission->gang.get() : nullptr;
  if (gang == nullptr || !gang->roster.contains(*tracked)) return;
  if (gang->roster.update(tracked, context_.store)) context_.mark_dirty(*app);
}

void Gangs::handle_leave(TrackedApplication& app, const TrackedPod& tracked) {
  if (tracked.placeholder) {
    placeholders_.drop(app, tracked);
  } else if (app.submission && app.submission->gang) {
    app.submission->gang->roster.remove(tracked, context_.store);
    app.submission->gang->is_marked &= tracked.pod->gang_mark != GangMark::WithoutPlaceholders;
  }
  if (app.real.empty()) gated_.forget(app, *tracked.pod);
}

void Gangs::handle_placeholder_change(TrackedApplication& app, const TrackedPodPtr& tracked) {
  if (is_unusable(*tracked, context_.store)) {
    terminator_.remove(tracked);
    placeholders_.drop(app, *tracked);
  }
  if (!tracked->bound() || !app.submission || !app.submission->gang) return;
  PlaceholderSet& set = app.submission->gang->placeholder_sets[tracked->app_info->task_group];
  if (!set.present.contains(tracked.get()) || !set.bound.insert(tracked.get()).second) return;
  post_event(app, false, "PlaceholderAllocated",
             fmt::format("The placeholder {} is on {}", tracked->pod->name, tracked->node()));
  refresh_statuses_soon(app);
  context_.mark_dirty(app);
}

// The core does not see the real pods yet, so users learn why the gang waits only from its placeholders' reason.
void Gangs::handle_wait(TrackedApplication& app, const ReasonPtr& reason, bool is_new_cause) {
  if (!app.submission || app.submission->stage != Stage::Reserving) return;
  const ReasonPtr before = std::exchange(app.submission->gang->reason, reason);
  refresh_statuses_soon(app);
  if (!is_new_cause || (before && have_one_cause(*before, *reason))) return;
  context_.events.post(app.submission->originator, warning("FailedScheduling", placeholder_sentence(*reason)));
}

// A change to any placeholder changes every real pod's status, so those are refreshed once a second at most.
void Gangs::refresh_statuses_soon(TrackedApplication& app) {
  if (app.submission->stage != Stage::Reserving || std::exchange(app.submission->gang->status_refresh_due, true))
    return;
  context_.timers.after(1s, [this, app = app.shared_from_this(), submission = app.submission] {
    submission->gang->status_refresh_due = false;
    if (submission->stage != Stage::Reserving) return;
    for (const TrackedPodPtr& tracked : app->real) context_.mark_dirty(tracked);
  });
}

// The core counts a gang as running before its binds succeed. If it then times out, no state change reports that.
void Gangs::handle_timeout(TrackedApplication& app, const TrackedPodPtr& placeholder, std::string_view why) {
  context_.events.post(placeholder->pod, gang_event(true, "PlaceholderTimeout", std::string(why)));
  const Submission* submission = app.submission.get();
  if (submission == nullptr || !submission->gang) return;
  const TrackedGang& gang = *submission->gang;
  const bool has_not_started = gang.roster[MemberState::Started].empty() && gang.is_starting();
  if (submission->stage == Stage::Reserving || (submission->stage == Stage::Open && has_not_started)) {
    time_out(app, !is_soft(*submission));
  }
}

void Gangs::time_out(TrackedApplication& app, bool hard) {
  if (app.submission->stage == (hard ? Stage::Failed : Stage::Dissolved)) return;
  const std::string why = "The gang did not get all its placeholders in time";
  post_event(app, true, "PlaceholderTimeOut", why);
  if (!hard) {
    dissolve(app);
    return;
  }
  for (const TrackedPodPtr& tracked : app.real) {
    if (tracked->bound() || tracked->life.bind_state() == BindState::BindSent) continue;
    terminator_.fail(tracked, "ResourceReservationTimeout", why);
  }
  enter_stage(app, Stage::Failed);
}

void Gangs::dissolve(TrackedApplication& app) {
  post_event(app, true, "GangSchedulingFailed", "The pods will be scheduled one by one");
  for (const TrackedPodPtr& tracked : app.real) write_gang_mark(context_, tracked, GangMark::Dissolved);
  enter_stage(app, Stage::Dissolved);
}

void Gangs::enter_stage(TrackedApplication& app, Stage stage) {
  app.submission->stage = stage;
  app.submission->draining = stage == Stage::Dissolved;
  if (stage != Stage::Open) delete_placeholders(app);
  context_.mark_pods_dirty(app);
  context_.mark_dirty(app);
}

void Gangs::post_event(const TrackedApplication& app, bool warning, std::string action, std::string note) {
  context_.events.post(app.submission->originator, gang_event(warning, std::move(action), std::move(note)));
}

}  // namespace troupe::kube
