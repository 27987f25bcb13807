#include <array>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/admission/pod_patch.hpp"
#include "runtime/kubernetes/admission/requester.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/valid_text.hpp"

namespace troupe::kube::admission {
namespace {

// The kinds whose controllers make pods, and where each keeps their template.
constexpr auto workloads = std::to_array<std::pair<std::string_view, const char*>>({
    {"/ReplicationController", "/spec/template"},
    {"apps/DaemonSet", "/spec/template"},
    {"apps/Deployment", "/spec/template"},
    {"apps/ReplicaSet", "/spec/template"},
    {"apps/StatefulSet", "/spec/template"},
    {"batch/CronJob", "/spec/jobTemplate/spec/template"},
    {"batch/Job", "/spec/template"},
});

Field field_at(Field field, const char* pointer) {
  for (const absl::string_view step : absl::StrSplit(pointer, '/', absl::SkipEmpty())) {
    field = field[{step.data(), step.size()}];
  }
  return field;
}

// A `pod` below may also be a pod template.
std::string_view label_on(const Field& pod, std::string_view key) { return pod["metadata"]["labels"][key].text(); }

std::string_view annotation_on(const Field& pod, std::string_view key) {
  return pod["metadata"]["annotations"][key].text();
}

// The label is for the scheduler's own pods, which it cannot place. It hides no pod that names the scheduler.
bool is_routed(const Facts& facts, const Request& request, const Field& pod) {
  return facts.is_processed(request.space) &&
         (label_on(pod, "app") != "yunikorn" || pod["spec"]["schedulerName"].text() == facts.scheduler().name);
}

// The check holds in every namespace, as a pod can name the scheduler by itself.
void stamp_new(const Facts& facts, const Request& request, const Field& pod, PodPatch& patch) {
  if (facts.policy().bypass_auth) return;
  if (const std::string_view stamp = annotation_on(pod, keys::user); !stamp.empty()) {
    check_stamp(facts, request, stamp);
  } else if (is_routed(facts, request, pod)) {
    patch.annotate(keys::user, stamp_of(request));
  }
}

void generate_application_id(const Facts& facts, const Request& request, PodPatch& patch) {
  const std::string id = facts.policy().unique_application_ids
                             ? request.space.substr(0, 26) + "-uniqueautogen"
                             : ("yunikorn-" + request.space + "-autogen").substr(0, 63);
  // The cut can leave a dash at the end.
  if (is_label_value(id)) {
    patch.label(keys::application, id);
    patch.label("applicationId", id);
  } else {
    patch.annotate(keys::application, id);
  }
}

void label_pod(const Facts& facts, const Request& request, PodPatch& patch) {
  const Field& pod = request.object;
  if (label_on(pod, keys::application).empty() && annotation_on(pod, keys::application).empty() &&
      label_on(pod, "applicationId").empty() && label_on(pod, "spark-app-selector").empty()) {
    generate_application_id(facts, request, patch);
  }
  // An owner may find its pods by the label as it is, and would make new ones without end.
  const bool owned = !pod["metadata"]["ownerReferences"].items().empty();
  for (const auto& [canonical, legacy] : {std::pair{keys::application, "applicationId"}, {keys::queue, "queue"}}) {
    const std::string_view value = label_on(pod, canonical);
    if (!value.empty() && !(owned && pod["metadata"]["labels"][legacy])) patch.label(legacy, value);
  }
  const std::string_view own_choice = annotation_on(pod, keys::allow_preemption);
  if (own_choice == "true" || own_choice == "false") return;
  if (const std::optional<bool> allowed = facts.allows_preemption(pod["spec"]["priorityClassName"].string())) {
    patch.annotate(keys::allow_preemption, *allowed ? "true" : "false");
  }
}

void judge_new_pod(const Facts& facts, const Request& request, Verdict& verdict) {
  // A placeholder has its originator's user, or like its originator none.
  if (request.user == facts.scheduler().account) return;
  PodPatch patch(request.object, "");
  stamp_new(facts, request, request.object, patch);
  if (is_routed(facts, request, request.object)) {
    patch.set_scheduler(facts.scheduler().name);
    if (facts.is_labelled(request.space)) label_pod(facts, request, patch);
  }
  verdict.patch = patch.text();
}

// Apart from their user, and from the mark that `kubectl rollout restart` leaves.
bool make_same_pods(const Field& one, const Field& other) {
  const auto essence = [](const Field& pod) {
    Tags annotations = pod["metadata"]["annotations"].tags();
    std::erase_if(annotations, [](const auto& each) {
      return each.first == keys::user || each.first == "kubectl.kubernetes.io/restartedAt";
    });
    return std::tuple(pod["spec"].json(), pod["metadata"]["labels"].tags(), std::move(annotations));
  };
  return essence(one) == essence(other);
}

// Whoever changes what the pods are becomes their user. Any other update must leave the template as it was, or it
// would roll the pods over; and that of a Job is immutable.
void stamp_changed(const Facts& facts, const Request& request, const char* pointer, PodPatch& patch, Verdict& verdict) {
  if (facts.policy().bypass_auth) return;
  const Field pod = field_at(request.object, pointer);
  const Field old_pod = field_at(request.old_object, pointer);
  const std::string_view stamp = annotation_on(pod, keys::user);
  const std::string_view old_stamp = annotation_on(old_pod, keys::user);
  const bool stamped = !stamp.empty() || !old_stamp.empty();
  const bool rewritten = request.kind != "batch/Job" && !make_same_pods(pod, old_pod);
  if (rewritten && (stamped ? !is_trusted(facts, request) : is_routed(facts, request, pod))) {
    const std::string own = stamp_of(request);
    patch.annotate(keys::user, own);
    if (own != old_stamp) verdict.warnings.push_back("the new pods will run as the user " + excerpt(request.user));
  } else if (stamp.empty() && stamped) {
    patch.annotate(keys::user, old_stamp);
  } else if (stamp != old_stamp) {
    check_stamp(facts, request, stamp);
  }
}

void judge_workload(const Facts& facts, const Request& request, const char* pointer, Verdict& verdict) {
  // A Deployment knows its ReplicaSet by their equal templates, and would make new ones without end.
  if (request.kind == "apps/ReplicaSet" && facts.policy().system_users.match(request.user)) return;
  const Field pod = field_at(request.object, pointer);
  if (!pod) return;
  PodPatch patch(pod, pointer);
  if (request.old_object) {
    stamp_changed(facts, request, pointer, patch, verdict);
  } else {
    stamp_new(facts, request, pod, patch);
  }
  verdict.patch = patch.text();
}

// A write to pods/status comes as an update of the pod. A binding's annotations, even empty ones, go to its pod.
bool changes_user_of_pod(const Request& request) {
  if (request.kind == "/Binding") return static_cast<bool>(request.object["metadata"]["annotations"][keys::user]);
  return request.kind == "/Pod" && request.old_object &&
         annotation_on(request.object, keys::user) != annotation_on(request.old_object, keys::user);
}

}  // namespace

void judge_pods(const Facts& facts, const Request& request, Verdict& verdict) {
  if (changes_user_of_pod(request))
    throw Denied(fmt::format("the annotation {} of a pod cannot be changed", keys::user));
  if (request.kind == "/Pod" && !request.old_object) judge_new_pod(facts, request, verdict);
  for (const auto& [kind, pointer] : workloads) {
    if (kind == request.kind) judge_workload(facts, request, pointer, verdict);
  }
}

}  // namespace troupe::kube::admission
