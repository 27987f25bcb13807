#include "runtime/kubernetes/shim/application_grouper.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/kubernetes/shim/workload_keys.hpp"

namespace troupe::kube {
namespace {

const ApplicationInfo& app_info_of(const TrackedApplication& app) {
  return app.submission ? *app.submission->originator->app_info : *(*app.real.begin())->app_info;
}

// Terminating pods must not pass their queue, user or gang on to the corrected pods that replace them, and a new gang
// must not take itself for started because of them.
bool is_closed_to(const TrackedApplication& app, const TrackedPod& newcomer) {
  const auto leaves = [](const TrackedPodPtr& tracked) { return tracked->pod->terminating; };
  if (app.real.empty()) return true;
  const bool starts_anew = newcomer.app_info->gang || newcomer.app_info->min_members > 0 || newcomer.pod->pod_group ||
                           contradicts(*newcomer.app_info, app_info_of(app));
  return starts_anew && !newcomer.pod->terminating && std::all_of(app.real.begin(), app.real.end(), leaves);
}

}  // namespace

bool contradicts(const ApplicationInfo& later, const ApplicationInfo& first) {
  return later.user != first.user || (!later.queue.empty() && later.queue != first.queue) ||
         (later.gang && later.gang != first.gang);
}

TrackedApplication* ApplicationGrouper::application_to_join(const TrackedPod& tracked) const {
  const auto takes = [&](const TrackedApplication* app) { return app != nullptr && !is_closed_to(*app, tracked); };
  if (TrackedApplication* app = last_application_of(tracked);
      takes(app) && app->real_by_namespace.contains(tracked.pod->ns))
    return app;
  if (!tracked.app_info->workload.empty()) {
    for (const GroupingKey& key : further_keys_to_try(tracked, queue_of(tracked))) {
      if (takes(at(key))) return at(key);
    }
  }
  if (!tracked.app_info->has_id) return nullptr;
  TrackedApplication* app = at({tracked.app_info->application, "", owner_of(tracked)});
  return takes(app) && !contradicts(*tracked.app_info, app_info_of(*app)) ? app : nullptr;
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
  if (is_free(app_info.application)) return app_info.application;
  // A label value cannot contain `@`, so this name is unlikely to be another pod's ID.
  const std::string stem =
      app_info.application + '@' + (app_info.has_id || !app_info.workload.empty() ? tracked.pod->ns : app_info.user);
  std::string name = stem;
  for (int number = 2; !is_free(name); ++number) name = fmt::format("{}@{}", stem, number);
  return name;
}

TrackedApplication& ApplicationGrouper::add(const TrackedPod& tracked, std::string name) {
  TrackedApplication& app = **applications_.insert(std::make_shared<TrackedApplication>()).first;
  app.name = std::move(name);
  if (!app.name.empty()) by_name_[app.name] = &app;
  if (tracked.placeholder) {
    index_under(key_in_namespace(tracked), app);
  } else if (tracked.app_info->has_id) {
    index_under({tracked.app_info->application, "", owner_of(tracked)}, app);
  } else if (!tracked.app_info->workload.empty()) {
    for (GroupingKey& key : further_keys_to_offer(tracked, queue_of(tracked))) index_under(std::move(key), app);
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

void ApplicationGrouper::add_real(TrackedApplication& app, const TrackedPodPtr& tracked) {
  app.real.insert(tracked);
  if (app.real_by_namespace[tracked->pod->ns]++ == 0) index_under(key_in_namespace(*tracked), app);
}

void ApplicationGrouper::remove_real(TrackedApplication& app, const TrackedPodPtr& tracked) {
  app.real.erase(tracked);
  if (--app.real_by_namespace[tracked->pod->ns] == 0) app.real_by_namespace.erase(tracked->pod->ns);
}

std::string ApplicationGrouper::queue_of(const TrackedPod& tracked) const {
  return context_.placer.place(*tracked.pod, *tracked.app_info, tracked.bound(), context_.timers.now()).queue;
}

std::string ApplicationGrouper::owner_of(const TrackedPod& tracked) const {
  const ApplicationInfo& app_info = *tracked.app_info;
  std::string owner;
  const auto append = [&](const std::string& part) { owner += fmt::format("{}:{}", part.size(), part); };
  append(queue_of(tracked));
  append(app_info.queue);
  append(app_info.user);
  std::for_each(app_info.groups.begin(), app_info.groups.end(), append);
  return owner;
}

GroupingKey ApplicationGrouper::key_in_namespace(const TrackedPod& tracked) const {
  if (!tracked.app_info->workload.empty()) return workload_key(tracked);
  return {tracked.app_info->application, tracked.pod->ns, tracked.app_info->has_id ? "" : owner_of(tracked)};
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
