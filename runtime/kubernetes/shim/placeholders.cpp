#include "runtime/kubernetes/shim/placeholders.hpp"

#include <fmt/format.h>

namespace troupe::kube {
namespace {

// A placeholder that the watch has not shown after this long is created again: one that is created and deleted while
// the watch is down never shows.
constexpr Duration watch_timeout = std::chrono::seconds(30);
// A ResourceQuota that is raised sends no news, so a refused placeholder is tried at least this often.
constexpr Duration longest_pause_after_refusal = std::chrono::seconds(3);

// A placeholder from an earlier run under the same ID must not carry its room over to another queue, user or gang.
bool can_be_reused(const TrackedPod& placeholder, const Pod& originator) {
  const ApplicationInfo& own = *placeholder.app_info;
  const ApplicationInfo& first_info = *originator.app_info;
  return own.owner.uid == originator.uid ||
         (own.gang == first_info.gang && own.queue == first_info.queue && own.user == first_info.user);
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
  const auto stays = std::ranges::find_if(app.real, [](const TrackedPodPtr& each) { return !each->pod->terminating; });
  Pod owner = (current && !current->terminating) || stays == app.real.end() ? originator : *(*stays)->pod;
  owner.app_info = originator.app_info;
  owner.placeholder = false;
  return owner;
}

std::int64_t count_of(const PlaceholderSet& set) {
  return static_cast<std::int64_t>(set.present.size() + set.requested.size());
}

}  // namespace

const Gang* task_groups_of(const Submission& submission) {
  const Gang* gang = submission.originator->app_info->gang.get();
  return gang == nullptr || gang->groups.empty() ? nullptr : gang;
}

// A placeholder that is bound and terminating still counts: it holds its room, and a real pod may be replacing it.
bool is_unusable(const TrackedPod& placeholder, const Store& store) {
  if (placeholder.ended() || !placeholder.life.alive()) return true;
  if (!placeholder.bound()) return placeholder.pod->terminating;
  return store.node(placeholder.node()) == nullptr || store.is_outside(placeholder.node());
}

Event gang_event(bool warning, std::string action, std::string note) {
  return {warning, "GangScheduling", std::move(action), std::move(note)};
}

void Placeholders::adopt(TrackedApplication& app, const TrackedPodPtr& tracked, const Headcount& wanted) {
  const Submission& submission = *app.submission;
  const std::string& group = tracked->app_info->task_group;
  PlaceholderSet* set = submission.gang && wanted[group] > 0 ? &submission.gang->placeholder_sets[group] : nullptr;
  if (set != nullptr) set->requested.erase(tracked->pod->name);
  if (set == nullptr || std::ssize(set->present) >= wanted[group] || is_unusable(*tracked, context_.store) ||
      !can_be_reused(*tracked, *submission.originator)) {
    terminator_.remove(tracked);
    return;
  }
  set->present.insert(tracked.get());
  if (tracked->bound()) set->bound.insert(tracked.get());
}

void Placeholders::drop(TrackedApplication& app, const TrackedPod& tracked) {
  if (!app.submission || !app.submission->gang) return;
  TrackedGang& gang = *app.submission->gang;
  const auto set = gang.placeholder_sets.find(tracked.app_info->task_group);
  if (set == gang.placeholder_sets.end() || set->second.present.erase(&tracked) == 0) return;
  set->second.bound.erase(&tracked);
  if (!gang.started) back_off(gang);  // whatever ended the placeholder may also end the next
  context_.mark_dirty(app);
}

void Placeholders::back_off(TrackedGang& gang) {
  const Time now = context_.timers.now();
  if (gang.create_after > now) return;
  const Duration pause = context_.back_off(gang.backoff);
  gang.create_after = now + (gang.refusal.empty() ? pause : std::min(pause, longest_pause_after_refusal));
}

void Placeholders::delete_all(TrackedApplication& app) {
  if (app.submission && app.submission->gang) app.submission->gang->placeholder_sets.clear();
  if (std::exchange(app.cleared, true)) return;
  for (const TrackedPodPtr& tracked : app.placeholders) terminator_.remove(tracked);
}

bool Placeholders::may_create(TrackedApplication& app) {
  TrackedGang& gang = *app.submission->gang;
  const Time now = context_.timers.now();
  if (gang.create_after > now && gang.create_timer <= now) {
    gang.create_timer = gang.create_after;
    context_.timers.after(gang.create_after - now, [this, app = app.shared_from_this()] { context_.mark_dirty(*app); });
  }
  return app.submission->accepted && gang.create_after <= now;
}

void Placeholders::provide(TrackedApplication& app, const Headcount& wanted) {
  const Submission& submission = *app.submission;
  TrackedGang& gang = *submission.gang;
  std::size_t under_way = 0;
  bool any_missing = false;
  for (const TaskGroup& group : task_groups_of(submission)->groups) {
    PlaceholderSet& set = gang.placeholder_sets[group.name];
    while (!set.requested.empty() && count_of(set) > wanted[group.name]) set.requested.erase(set.requested.begin());
    under_way += set.requested.size();
    any_missing |= count_of(set) < wanted[group.name];
  }
  if (!any_missing && under_way == 0) gang.refusal.clear();
  if (!any_missing || !may_create(app)) return;

  // While they are refused, one at a time is enough to find out whether that is over.
  std::size_t count = 0;
  for (const TaskGroup& group : task_groups_of(submission)->groups) {
    PlaceholderSet& set = gang.placeholder_sets[group.name];
    for (; count_of(set) < wanted[group.name] && (gang.refusal.empty() || under_way + count == 0); ++count) {
      std::string name =
          placeholder_name(submission.originator->app_info->application, group.name, random_suffix(context_.random));
      set.requested.insert(name);
      create({app.shared_from_this(), app.submission, &group, std::move(name)});
    }
  }
  if (!gang.refusal.empty()) return;
  context_.events.post(submission.originator,
                       gang_event(false, "CreatingPlaceholders", fmt::format("Creating {} placeholders", count)));
}

bool Placeholders::Order::wanted() const {
  const std::shared_ptr<Submission> owner = submission.lock();
  return owner && owner == app->submission && owner->gang->placeholder_sets[group->name].requested.contains(name);
}

// Every retry uses the same name, so that it cannot create a second pod.
void Placeholders::create(const Order& order) {
  const auto make = [this, order]() -> std::optional<Call> {
    if (!order.wanted()) return std::nullopt;
    return create_placeholder(owner_of(*order.app, context_.store), *order.group, order.name,
                              context_.options.placeholder);
  };
  context_.writes.add(WritePriority::Change,
                      {make, [this, order](const Answer& answer) { return handle_answer(order, answer); }});
}

bool Placeholders::handle_answer(const Order& order, const Answer& answer) {
  const std::shared_ptr<Submission> submission = order.submission.lock();
  if (!submission || submission != order.app->submission) return true;
  TrackedGang& gang = *submission->gang;
  if (answer.ok() || reason_of(answer) == "AlreadyExists") {
    if (order.wanted()) context_.timers.after(watch_timeout, [this, order] { create(order); });
    // One that gets through after others were refused says that the refusal is over; one sent with them does not.
    if (gang.create_after <= context_.timers.now() && !std::exchange(gang.refusal, "").empty())
      context_.mark_dirty(*order.app);
    return true;
  }
  if (!order.wanted()) return true;
  if (answer.transient()) return false;
  gang.placeholder_sets[order.group->name].requested.erase(order.name);
  if (gang.refusal.empty()) {
    gang.refusal = describe(answer);
    gang.refused_since = context_.timers.now();
    context_.events.post(submission->originator, gang_event(true, "PlaceholderCreateFailed", gang.refusal));
    context_.timers.after(lasting_refusal, [this, app = order.app] { context_.mark_dirty(*app); });
    context_.mark_pods_dirty(*order.app);
  }
  gang.refused_for_good = answer.status == 400 || answer.status == 422;
  back_off(gang);
  context_.mark_dirty(*order.app);
  return true;
}

}  // namespace troupe::kube
