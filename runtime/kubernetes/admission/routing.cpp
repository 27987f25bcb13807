#include "runtime/kubernetes/admission/routing.hpp"

#include "runtime/kubernetes/admission/pod_fields.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/sanitize.hpp"

namespace troupe::kube::admission {
namespace {

void generate_application_id(const ReviewContext& context, const Request& request, PodPatch& patch) {
  const std::string id = context.policy().unique_application_ids
                             ? request.space.substr(0, 26) + "-uniqueautogen"
                             : ("yunikorn-" + request.space + "-autogen").substr(0, 63);
  // Shortening the ID can leave a dash at its end, which a label may not have.
  if (is_label_value(id)) {
    patch.label(keys::application, id);
    patch.label("applicationId", id);
  } else {
    patch.annotate(keys::application, id);
  }
}

void label_pod(const ReviewContext& context, const Request& request, PodPatch& patch) {
  const Field& pod = request.object;
  if (label_on(pod, keys::application).empty() && annotation_on(pod, keys::application).empty() &&
      label_on(pod, "applicationId").empty() && label_on(pod, "spark-app-selector").empty()) {
    generate_application_id(context, request, patch);
  }
  // An owned pod's label is not changed: its owner may select by that label, and would then create new pods without
  // end.
  const bool owned = !pod["metadata"]["ownerReferences"].items().empty();
  for (const auto& [canonical, legacy] : {std::pair{keys::application, "applicationId"}, {keys::queue, "queue"}}) {
    const std::string_view value = label_on(pod, canonical);
    if (!value.empty() && !(owned && pod["metadata"]["labels"][legacy])) patch.label(legacy, value);
  }
  const std::string_view own_choice = annotation_on(pod, keys::allow_preemption);
  if (own_choice == "true" || own_choice == "false") return;
  if (const std::optional<bool> allowed = context.allows_preemption(pod["spec"]["priorityClassName"].string())) {
    patch.annotate(keys::allow_preemption, *allowed ? "true" : "false");
  }
}

}  // namespace

bool names_scheduler(const ReviewContext& context, const Field& pod) {
  return context.scheduler().names.contains(pod["spec"]["schedulerName"].text());
}

bool is_spared(const ReviewContext& context, const Field& pod) {
  return !names_scheduler(context, pod) &&
         context.policy().spared_schedulers.match(pod["spec"]["schedulerName"].text());
}

// The label that exempts a pod from routing is meant for the scheduler's own pods, which it cannot place. It has no
// effect on a pod that names the scheduler.
bool is_routed(const ReviewContext& context, const Request& request, const Field& pod) {
  return context.is_processed(request.space) && !is_spared(context, pod) &&
         (label_on(pod, "app") != "yunikorn" || names_scheduler(context, pod));
}

void route(const ReviewContext& context, const Request& request, PodPatch& patch) {
  if (!names_scheduler(context, request.object)) patch.set_scheduler(context.scheduler().names.first());
  if (context.is_labelled(request.space)) label_pod(context, request, patch);
}

}  // namespace troupe::kube::admission
