#include "runtime/kubernetes/shim/gang_barrier.hpp"

namespace troupe::kube {
namespace {

// How long the core gets to find another node for a member that has lost its own.
constexpr Duration stall_timeout = std::chrono::seconds(2);

bool covers(const TrackedGang& gang, const Headcount& members, const Headcount& placeholders) {
  return gang.lack_with(members).total() == gang.lack_with(gang.roster.unstarted()).total() &&
         gang.lack_with(members + placeholders).empty();
}

// Whether the gang lacks a node for a member or placeholder, rather than waiting for writes that are under way.
bool has_stalled(const TrackedApplication& app) {
  const TrackedGang& gang = *app.submission->gang;
  Headcount placeholders;
  for (const TrackedPodPtr& tracked : app.placeholders) {
    const bool is_being_replaced = tracked->life.core_state() == CoreState::Releasing &&
                                   tracked->allocation->release_type == Termination::PlaceholderReplaced;
    if (is_being_replaced) return false;
    if (tracked->life.alive() && !tracked->node().empty()) placeholders.add(tracked->app_info->task_group, 1);
  }
  using enum GangRoster::MemberState;
  return !covers(gang, gang.roster[Placed] + gang.roster[Ready], placeholders);
}

}  // namespace

void GangBarrier::reconcile(TrackedApplication& app) {
  using enum GangRoster::MemberState;
  TrackedGang& gang = *app.submission->gang;
  if (gang.roster[Placed].empty() && gang.roster[Ready].empty()) return;
  const bool is_a_gang = app.submission->stage == Submission::Stage::Open && gang.is_starting();
  const bool holds = is_a_gang && !covers(gang, gang.roster[Ready], gang.bound_placeholders());
  if (holds) check_for_stall_soon(app);
  // While another pod of the application runs, the core places those that are no members without the gang.
  const auto is_no_member = [&](const auto& each) { return !gang.rules.minimum.counts(each.first); };
  if (holds && (gang.roster[Started].empty() || std::ranges::none_of(gang.roster[Ready], is_no_member))) return;
  for (const TrackedPodPtr& tracked : gang.roster.ready()) {
    if (holds && gang.rules.minimum.counts(tracked->app_info->task_group)) continue;
    binder_.resume(tracked);
    gang.roster.update(tracked, context_.store);
    context_.mark_dirty(app);
  }
}

void GangBarrier::check_for_stall_soon(TrackedApplication& app) {
  if (std::exchange(app.submission->gang->stall_check_due, true)) return;
  context_.timers.after(stall_timeout, [this, app = app.shared_from_this(), submission = app.submission] {
    submission->gang->stall_check_due = false;
    if (app->submission != submission) return;
    if (submission->stage == Submission::Stage::Open && submission->gang->is_starting() && has_stalled(*app)) {
      give_back(*app);
    }
    context_.mark_dirty(*app);
  });
}

// The members ask again, as a gang that has not started.
void GangBarrier::give_back(TrackedApplication& app) {
  const TrackedGang& gang = *app.submission->gang;
  for (const TrackedPodPtr& tracked : app.real) {
    const bool is_held = tracked->life.is_preparing() || tracked->life.bind_state() == BindState::AwaitingGang;
    if (tracked->bound() || !is_held) continue;
    tracked->life.apply(CoreEvent::Invalidated);
    context_.mark_dirty(tracked);
  }
  // The core cannot see a blocked member, and would let a placeholder stand for it.
  Shortfall to_come = gang.lack_with(gang.roster.unstarted());
  for (const TrackedPodPtr& tracked : app.placeholders) {
    if (tracked->life.alive() && !to_come.take(tracked->app_info->task_group)) terminator_.remove(tracked);
  }
}

}  // namespace troupe::kube
