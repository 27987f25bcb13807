#include "runtime/kubernetes/shim/succeeded_pods.hpp"

namespace troupe::kube {

// A pod that exits cleanly when it is told to stop also ends as Succeeded, but has not done its work.
void SucceededPods::put(const Pod& pod) {
  remove(pod.uid);
  if (pod.phase != Phase::Succeeded || !pod.ours() || pod.placeholder || pod.terminating || pod.restarts_always) return;
  const Application application(pod.ns, pod.app_info->application);
  by_application_[application][pod.uid] = {pod.owner, pod.app_info->task_group, pod.scheduled};
  applications_[pod.uid] = application;
}

void SucceededPods::remove(const std::string& uid) {
  const auto known = applications_.extract(uid);
  if (!known) return;
  const auto others = by_application_.find(known.mapped());
  others->second.erase(uid);
  if (others->second.empty()) by_application_.erase(others);
}

void SucceededPods::visit_beside(const Pod& pod, Visit visit) const {
  const auto found = by_application_.find(Application(pod.ns, pod.app_info->application));
  if (found == by_application_.end()) return;
  for (const auto& [uid, entry] : found->second) visit(uid, entry);
}

}  // namespace troupe::kube
