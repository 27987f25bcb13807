#include "runtime/kubernetes/shim/application_grouper.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "runtime/kubernetes/shim/workload_keys.hpp"

namespace troupe::kube {
namespace {

const ApplicationInfo& app_info_of(const TrackedApplication& app) {
  if (app.submission) return *app.submission->originator->app_info;
  return app.record ? *app.record->terms : *(*app.real.begin())->app_info;
}

ApplicationInfo recorded_terms(const TrackedPod& tracked) {
  return with_terms(*tracked.app_info, *tracked.record->terms);
}

// What the keys of a recorded pod's application were made from.
TrackedPod as_originator(const TrackedPod& tracked) {
  return {.pod = std::make_shared<const Pod>(Pod{.ns = tracked.pod->ns, .owner = tracked.record->owner}),
          .app_info = tracked.record->terms};
}

std::string owner_text(std::string_view queue, const ApplicationInfo& app_info) {
  std::string owner;
  const auto append = [&](std::string_view part) { owner += fmt::format("{}:{}", part.size(), part); };
  append(queue);
  append(app_info.queue);
  append(app_info.user);
  std::for_each(app_info.groups.begin(), app_info.groups.end(), append);
  return owner;
}

// Finds a recorded application of pods without an ID, whichever queue admitted it. No queue is named `*`.
GroupingKey key_in_any_queue(const ApplicationInfo& app_info, const std::string& ns) {
  return {app_info.application, ns, owner_text("*", app_info)};
}

// A run that is cancelled or deleted must not pass its acts on to the next. Its controllers' pods still belong to it.
bool keeps_acts_from(const TrackedApplication& app, const Pod& newcomer) {
  const auto leaves = [](const TrackedPodPtr& tracked) { return tracked->pod->terminating; };
  const auto is_sibling = [&](const TrackedPodPtr& tracked) { return tracked->pod->owner == newcomer.owner; };
  return app.acts && !newcomer.terminating && (app.acts->is_cancelled() || std::ranges::all_of(app.real, leaves)) &&
         (newcomer.bare() || std::ranges::none_of(app.real, is_sibling));
}

// Terminating pods must not pass their queue, user or gang on to the corrected pods that replace them, and a new gang
// must not take itself for started because of them.
bool is_closed_to(const TrackedApplication& app, const TrackedPod& newcomer) {
  const auto leaves = [](const TrackedPodPtr& tracked) { return tracked->pod->terminating; };
  if (app.real.empty() || (app.in_recovery && !newcomer.bound()) || keeps_acts_from(app, *newcomer.pod)) return true;
  const bool starts_anew = newcomer.app_info->gang || newcomer.app_info->min_members > 0 || newcomer.pod->pod_group ||
                           contradicts(*newcomer.app_info, app_info_of(app));
  return starts_anew && !newcomer.pod->terminating && std::all_of(app.real.begin(), app.real.end(), leaves);
}

}  // namespace

bool was_told_to_wait(const Pod& pod) { return pod.not_scheduled && pod.not_scheduled->reason != "SchedulingGated"; }

// It was if it is as old as the application, or if it was let in although the rules now reject it. Of the pods that
// have been told to wait, only one that always restarts can have been rejected from the start.
bool waited_under_other_rules(const Pod& pod, const std::string& queue, const AdmissionRecord& record) {
  return pod.created == record.created || (queue.empty() && !pod.restarts_always && was_told_to_wait(pod));
}

bool contradicts(const ApplicationInfo& later, const ApplicationInfo& first) {
  return later.user != first.user || (!later.queue.empty() && later.queue != first.queue) ||
         (later.gang && later.gang != first.gang);
}

TrackedApplication* ApplicationGrouper::application_to_join(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  if (tracked.record) {
    // A submitted application of that name began with pods that were seen before this one, and has no say in it.
    const TrackedApplication* holder = find(tracked.record->application);
    if (holder == nullptr || !holder->submission) return recorded_application(*tracked.record);
  }
  const auto takes = [&](const TrackedApplication* app) { return app != nullptr && !is_closed_to(*app, tracked); };
  if (TrackedApplication* app = last_application_of(newcomer);
      takes(app) && app->real_by_namespace.contains(tracked.pod->ns))
    return app;
  if (!tracked.app_info->workload.empty()) {
    for (const GroupingKey& key : further_keys_to_try(tracked, queue_of(newcomer))) {
      if (takes(at(key))) return at(key);
    }
    return nullptr;
  }
  if (!tracked.app_info->has_id) {
    TrackedApplication* app = application_from_before_restart(newcomer);
    return takes(app) ? app : nullptr;
  }
  TrackedApplication* app = at({tracked.app_info->application, "", owner_of(newcomer)});
  return takes(app) && !contradicts(*tracked.app_info, app_info_of(*app)) ? app : nullptr;
}

bool ApplicationGrouper::has_live_application(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  const ApplicationInfo& app_info = *tracked.app_info;
  if (!tracked.record && !app_info.has_id && app_info.workload.empty()) return false;
  const TrackedApplication* app = last_application_of(newcomer);
  if (app == nullptr || !app->real_by_namespace.contains(tracked.pod->ns)) return false;
  return tracked.placeholder || (!is_closed_to(*app, tracked) && !contradicts(app_info, app_info_of(*app)));
}

TrackedApplication* ApplicationGrouper::recorded_application(const AdmissionRecord& record) const {
  TrackedApplication* app = find(record.application);
  const bool agrees = app != nullptr && app->record && app->record->admission &&
                      app->record->admission->queue == record.admission->queue &&
                      app->record->terms->user == record.terms->user;
  return agrees ? app : nullptr;
}

TrackedApplication* ApplicationGrouper::application_from_before_restart(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  TrackedApplication* app = at(key_in_any_queue(*tracked.app_info, tracked.pod->ns));
  return app != nullptr && app->record && waited_under_other_rules(*tracked.pod, queue_of(newcomer), *app->record)
             ? app
             : nullptr;
}

TrackedApplication* ApplicationGrouper::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::string ApplicationGrouper::free_name(const TrackedPod& tracked) const {
  const auto is_free = [this](const std::string& name) {
    const TrackedApplication* holder = find(name);
    return holder == nullptr || holder->real.empty();
  };
  const ApplicationInfo& app_info = *tracked.app_info;
  if (tracked.record && is_free(tracked.record->application)) return tracked.record->application;
  if (is_free(app_info.application)) return app_info.application;
  // A label value cannot contain `@`, so this name is unlikely to be another pod's ID.
  const std::string stem =
      app_info.application + '@' + (app_info.has_id || !app_info.workload.empty() ? tracked.pod->ns : app_info.user);
  std::string name = stem;
  for (int number = 2; !is_free(name); ++number) name = fmt::format("{}@{}", stem, number);
  return name;
}

TrackedApplication& ApplicationGrouper::add(Newcomer& newcomer, std::string name) {
  const TrackedPod& tracked = *newcomer.tracked;
  TrackedApplication& app = **applications_.insert(std::make_shared<TrackedApplication>()).first;
  app.name = std::move(name);
  if (!app.name.empty()) by_name_[app.name] = &app;
  if (tracked.placeholder) {
    index_under(key_in_namespace(newcomer), app);
  } else if (tracked.app_info->has_id) {
    index_under({tracked.app_info->application, "", owner_of(newcomer)}, app);
  } else if (!tracked.app_info->workload.empty()) {
    std::vector<GroupingKey> keys =
        tracked.record ? further_keys_to_offer(as_originator(tracked), tracked.record->admission->queue)
                       : further_keys_to_offer(tracked, queue_of(newcomer));
    for (GroupingKey& key : keys) index_under(std::move(key), app);
  } else if (tracked.record) {
    index_under(key_in_any_queue(recorded_terms(tracked), tracked.pod->ns), app);
  }
  return app;
}

void ApplicationGrouper::drop_name(TrackedApplication& app) { by_name_.erase(std::exchange(app.name, "")); }

void ApplicationGrouper::erase(TrackedApplication& app) {
  drop_name(app);
  for (const GroupingKey& key : app.keys) {
    if (at(key) == &app) by_key_.erase(key);
  }
  applications_.erase(app.shared_from_this());
}

void ApplicationGrouper::add_real(TrackedApplication& app, Newcomer& newcomer) {
  const TrackedPodPtr& tracked = newcomer.tracked;
  app.real.insert(tracked);
  const bool is_first = app.real_by_namespace[tracked->pod->ns]++ == 0;
  // Two recorded runs may share a key. New pods belong with the one that is not terminating.
  if (is_first || (tracked->record && !tracked->pod->terminating)) index_under(key_in_namespace(newcomer), app);
}

void ApplicationGrouper::remove_real(TrackedApplication& app, const TrackedPodPtr& tracked) {
  app.real.erase(tracked);
  if (--app.real_by_namespace[tracked->pod->ns] == 0) app.real_by_namespace.erase(tracked->pod->ns);
}

const std::string& ApplicationGrouper::queue_of(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  if (!newcomer.queue) {
    newcomer.queue = context_.placer.place(*tracked.pod, *tracked.app_info, context_.timers.now()).queue;
  }
  return *newcomer.queue;
}

std::string ApplicationGrouper::owner_of(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  if (tracked.record) return owner_text(tracked.record->admission->queue, recorded_terms(tracked));
  return owner_text(queue_of(newcomer), *tracked.app_info);
}

GroupingKey ApplicationGrouper::key_in_namespace(Newcomer& newcomer) const {
  const TrackedPod& tracked = *newcomer.tracked;
  if (!tracked.app_info->workload.empty()) {
    return tracked.record ? workload_key(as_originator(tracked)) : workload_key(tracked);
  }
  return {tracked.app_info->application, tracked.pod->ns, tracked.app_info->has_id ? "" : owner_of(newcomer)};
}

TrackedApplication* ApplicationGrouper::at(const GroupingKey& key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : found->second;
}

void ApplicationGrouper::index_under(GroupingKey key, TrackedApplication& app) {
  by_key_[key] = &app;
  if (std::find(app.keys.begin(), app.keys.end(), key) == app.keys.end()) app.keys.push_back(std::move(key));
}

}  // namespace troupe::kube
