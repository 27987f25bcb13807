#include "runtime/kubernetes/shim/originator.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "runtime/kubernetes/shim/application_grouper.hpp"
#include "runtime/kubernetes/shim/gang_rules.hpp"

namespace troupe::kube {
namespace {

// A rejected pod stays in the cluster, and must not get the corrected pods that came after it rejected too.
const TrackedPod& oldest_admissible(const TrackedApplication& app, const Context& context) {
  std::vector<TrackedPodPtr> pods(app.real.begin(), app.real.end());
  std::ranges::sort(pods, {}, [](const TrackedPodPtr& each) { return std::pair(each->pod->created, each->arrival); });
  const TrackedPod& oldest = *pods.front();
  const auto is_admissible = [&](const TrackedPod& tracked) {
    return !context.placer.place(*tracked.pod, *tracked.app_info, context.timers.now()).queue.empty();
  };
  if (pods.size() == 1 || is_admissible(oldest)) return oldest;
  const auto corrected = std::find_if(pods.begin(), pods.end(), [&](const TrackedPodPtr& tracked) {
    return contradicts(*tracked->app_info, *oldest.app_info) && is_admissible(*tracked);
  });
  return corrected == pods.end() ? oldest : **corrected;
}

// Whether the placeholder's gang fits the real pods. If not, it is left from an earlier run under the same ID.
bool is_for_these_pods(const TrackedPod& placeholder, const TrackedApplication& app) {
  const Gang* gang = placeholder.app_info->gang.get();
  if (gang == nullptr) return false;
  return std::any_of(app.real.begin(), app.real.end(), [&](const TrackedPodPtr& tracked) {
    const ApplicationInfo& app_info = *tracked->app_info;
    return gang->find(app_info.task_group) != nullptr &&
           (tracked->bound() || app_info.queue.empty() || app_info.queue == placeholder.app_info->queue);
  });
}

// The originator that the record names. If that pod is gone, another stands in for what the record leaves out.
PodPtr recorded_originator(const TrackedApplication& app) {
  const AdmissionRecord& record = *app.record;
  const TrackedPod& source = **std::ranges::min_element(app.real, {}, [&](const TrackedPodPtr& tracked) {
    return std::tuple(tracked->pod->uid != record.originator.uid, tracked->pod->ns != record.ns, tracked->pod->created);
  });
  ApplicationInfo app_info = with_terms(*source.app_info, *record.terms);
  if (record.omits_task_groups && !app_info.gang) app_info.gang = source.app_info->gang;
  auto pod = std::make_shared<Pod>(*source.pod);
  pod->ns = record.ns;
  pod->name = record.originator.name;
  pod->uid = record.originator.uid;
  pod->owner = record.owner;
  pod->created = record.created;
  pod->app_info = std::make_shared<const ApplicationInfo>(std::move(app_info));
  return pod;
}

}  // namespace

PodPtr originator_of(const TrackedApplication& app, const Context& context) {
  if (app.record) return recorded_originator(app);
  const TrackedPod& oldest = oldest_admissible(app, context);
  ApplicationInfo app_info = *oldest.app_info;
  // If the gang's true originator has gone, its placeholders still have the definition. A pod that declares a gang in
  // another way starts afresh.
  const auto survivor = std::find_if(app.placeholders.begin(), app.placeholders.end(),
                                     [](const TrackedPodPtr& tracked) { return tracked->life.alive(); });
  if (!app_info.gang && survivor != app.placeholders.end() && !gang_rules_of(*oldest.pod, context.store) &&
      is_for_these_pods(**survivor, app)) {
    const ApplicationInfo& kept = *(*survivor)->app_info;
    app_info.gang = kept.gang;
    app_info.policy_parameters = kept.policy_parameters;
    app_info.max_runtime = kept.max_runtime;
    app_info.topology = kept.topology;
    app_info.queue = kept.queue;
  }
  if (app_info == *oldest.pod->app_info) return oldest.pod;
  auto pod = std::make_shared<Pod>(*oldest.pod);
  pod->app_info = std::make_shared<const ApplicationInfo>(std::move(app_info));
  return pod;
}

}  // namespace troupe::kube
