#include <array>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/admission/pod_fields.hpp"
#include "runtime/kubernetes/admission/record_guard.hpp"
#include "runtime/kubernetes/admission/requester.hpp"
#include "runtime/kubernetes/admission/routing.hpp"
#include "runtime/kubernetes/objects/keys.hpp"

namespace troupe::kube::admission {
namespace {

enum class Routing : std::uint8_t { Off, On };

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

// What a pod or a template says of its user. The scheduler reads the label only if there is no annotation.
struct UserClaim {
  explicit UserClaim(const Field& pod)
      : stamp(annotation_on(pod, keys::user)), label(label_on(pod, keys::user_label)) {}

  bool empty() const { return stamp.empty() && label.empty(); }
  bool operator==(const UserClaim&) const = default;

  std::string_view stamp;
  std::string_view label;
};

// Checks the user annotation, or writes the requester into it if there is none. A trusted requester's user label needs
// no annotation.
void settle_stamp(const ReviewContext& context, const Request& request, const UserClaim& claim, PodPatch& patch) {
  if (!claim.stamp.empty()) {
    patch.annotate(keys::user, checked_stamp(context, request, claim.stamp));
  } else if (claim.label.empty() || !is_trusted(context, request)) {
    patch.annotate(keys::user, stamp_of(request));
  }
}

void stamp_new(const ReviewContext& context, const Request& request, const Field& pod, PodPatch& patch) {
  if (context.policy().bypass_auth) return;
  const UserClaim claim(pod);
  check_user_label(context, request, claim.label);
  settle_stamp(context, request, claim, patch);
}

// Whether a pod or template that is not routed gets a user. Without a claim, the pods of a workload that has no
// recorded user stay anonymous, so that nobody can run under a controller's name.
bool needs_user(const ReviewContext& context, const Request& request, const Field& pod) {
  return names_scheduler(context, pod) &&
         !(UserClaim(pod).empty() && context.policy().system_users.match(request.user));
}

void judge_new_pod(const ReviewContext& context, const Request& request, Routing routing, Verdict& verdict) {
  // The scheduler's own pods are placeholders, which carry their originator's user, if it has one.
  if (request.user == context.scheduler().account) return;
  const bool routed = routing == Routing::On && is_routed(context, request, request.object);
  if (!routed && !needs_user(context, request, request.object)) return;
  PodPatch patch(request.object, "");
  stamp_new(context, request, request.object, patch);
  if (routed) route(context, request, patch);
  verdict.patch = patch.text();
}

// Whether two templates are equal, apart from their user and the annotation of `kubectl rollout restart`.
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
void stamp_changed(const ReviewContext& context, const Request& request, const char* pointer, PodPatch& patch,
                   Verdict& verdict) {
  if (context.policy().bypass_auth) return;
  const Field pod = field_at(request.object, pointer);
  const Field old_pod = field_at(request.old_object, pointer);
  const UserClaim claim(pod);
  const UserClaim old_claim(old_pod);
  if (claim.label != old_claim.label) check_user_label(context, request, claim.label);
  const bool claimed = !claim.empty() || !old_claim.empty();
  const bool rewritten = request.kind != "batch/Job" && !make_same_pods(pod, old_pod);
  if (rewritten && !(claimed && is_trusted(context, request))) {
    const std::string own = stamp_of(request);
    patch.annotate(keys::user, own);
    if (own != old_claim.stamp) {
      verdict.warnings.push_back("the new pods will run as the user " + excerpt(request.user));
    }
  } else if (claim.stamp.empty() && !old_claim.stamp.empty()) {
    patch.annotate(keys::user, old_claim.stamp);
  } else if (claim.stamp != old_claim.stamp || (claim.stamp.empty() && claim.label != old_claim.label)) {
    settle_stamp(context, request, claim, patch);
  }
}

// The JSON pointer to the workload's pod template. Null if the request is not for a workload.
const char* template_pointer(const Request& request) {
  for (const auto& [kind, pointer] : workloads) {
    if (kind == request.kind) return pointer;
  }
  return nullptr;
}

bool has_or_had_claim(const Request& request, const char* pointer) {
  return !UserClaim(field_at(request.object, pointer)).empty() ||
         !UserClaim(field_at(request.old_object, pointer)).empty();
}

// A claim is checked whichever scheduler the template names, unless that is spared, as any webhook may later route its
// pods.
void judge_workload(const ReviewContext& context, const Request& request, const char* pointer, Routing routing,
                    Verdict& verdict) {
  // A Deployment knows its ReplicaSet by their equal templates, and would make new ones without end.
  if (request.kind == "apps/ReplicaSet" && context.policy().system_users.match(request.user)) return;
  const Field pod = field_at(request.object, pointer);
  if (!pod || is_spared(context, pod)) return;
  const bool routed = routing == Routing::On && is_routed(context, request, pod);
  if (!routed && !needs_user(context, request, pod) && !has_or_had_claim(request, pointer)) return;
  PodPatch patch(pod, pointer);
  if (request.old_object) {
    stamp_changed(context, request, pointer, patch, verdict);
  } else {
    stamp_new(context, request, pod, patch);
  }
  verdict.patch = patch.text();
}

// A StatefulSet makes pods from its revisions. Their data is a patch that the controller reads without regard to the
// case of field names, so the keys are looked for anywhere in it.
void judge_new_revision(const ReviewContext& context, const Request& request) {
  if (context.policy().bypass_auth || is_trusted(context, request) || context.policy().system_users.match(request.user))
    return;
  const std::string data = request.object["data"].json();
  for (const std::string_view key : {keys::user, keys::user_label}) {
    if (absl::StrContains(data, {key.data(), key.size()})) {
      throw Denied(fmt::format("the user {} may not create a revision with {}", excerpt(request.user), key));
    }
  }
}

// A write to pods/status comes as an update of the pod. A binding's annotations and labels, even empty ones, go to its
// pod, and it does not say whose pod that is.
bool changes_user_of_pod(const ReviewContext& context, const Request& request) {
  if (request.kind == "/Binding") {
    const Field metadata = request.object["metadata"];
    return metadata["annotations"][keys::user] || metadata["labels"][keys::user_label];
  }
  return request.kind == "/Pod" && request.old_object && names_scheduler(context, request.object) &&
         UserClaim(request.object) != UserClaim(request.old_object);
}

void judge_pods(const ReviewContext& context, const Request& request, Routing routing, Verdict& verdict) {
  if (changes_user_of_pod(context, request)) {
    throw Denied(
        fmt::format("the annotation {} and the label {} of a pod cannot be changed", keys::user, keys::user_label));
  }
  undo_change_of_record(context, request, verdict);
  if (request.kind == "/Pod" && !request.old_object) judge_new_pod(context, request, routing, verdict);
  if (request.kind == "apps/ControllerRevision" && !request.old_object) judge_new_revision(context, request);
  if (const char* pointer = template_pointer(request)) judge_workload(context, request, pointer, routing, verdict);
}

}  // namespace

void route_and_stamp(const ReviewContext& context, const Request& request, Verdict& verdict) {
  judge_pods(context, request, Routing::On, verdict);
}

void stamp_only(const ReviewContext& context, const Request& request, Verdict& verdict) {
  judge_pods(context, request, Routing::Off, verdict);
}

// Validates the claimed user, because mutation may have been skipped while the webhook was down, and a later webhook
// may have changed the object.
void judge_claim(const ReviewContext& context, const Request& request, Verdict& /*verdict*/) {
  deny_change_of_record(context, request);
  Verdict stamping;
  stamp_only(context, request, stamping);
  const char* pointer = template_pointer(request);
  if (stamping.patch.empty() || !has_or_had_claim(request, pointer != nullptr ? pointer : "")) return;
  throw Denied(fmt::format("the user {} could not be recorded in the annotation {}; try again", excerpt(request.user),
                           keys::user));
}

}  // namespace troupe::kube::admission
