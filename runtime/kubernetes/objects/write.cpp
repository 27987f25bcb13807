#include "runtime/kubernetes/objects/write.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>

#include "runtime/kubernetes/objects/act_record.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/sanitize.hpp"

namespace troupe::kube {
namespace {

// The API's limits for an event. The message of a failed or evicted pod is cut to the first of them too.
constexpr std::size_t note_bytes = 1024;
constexpr std::size_t word_bytes = 128;

std::string pod_path(PodRef pod) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", url_escaped(pod.ns), url_escaped(pod.name));
}

std::string utc_text(Time time, absl::string_view format = "%Y-%m-%dT%H:%M:%SZ") {
  return absl::FormatTime(format, absl::FromUnixNanos(unix_nanos(time)), absl::UTCTimeZone());
}

// A pod's UID cannot change, so a patch that carries it fails on any other pod.
Json status_patch(PodRef pod) { return {{"metadata", {{"uid", pod.uid}}}}; }

Call patch_status(PodRef pod, const Json& patch) {
  return {Method::Patch, pod_path(pod) + "/status", std::string(strategic_merge_patch_type), json_text(patch)};
}

Json condition_json(std::string_view type, bool holds, std::string_view reason, std::string_view message) {
  return {{"type", type}, {"status", holds ? "True" : "False"}, {"reason", reason}, {"message", message}};
}

void add_condition(Json& patch, Json condition, Time now) {
  condition["lastTransitionTime"] = utc_text(now);
  patch["status"]["conditions"].push_back(std::move(condition));
}

Call create_event(std::string_view kind, PodRef object, const Event& event, const Reporter& reporter, Time now,
                  std::uint64_t serial) {
  const std::string_view ns = object.ns.empty() ? "default" : object.ns;
  const std::string name = fmt::format("{}.{:x}-{:x}", name_part(object.name, 200), unix_nanos(now), serial);
  const Json body{
      {"apiVersion", "events.k8s.io/v1"},
      {"kind", "Event"},
      {"metadata", {{"name", name}}},
      {"eventTime", utc_text(now, "%Y-%m-%dT%H:%M:%E6SZ")},
      {"regarding",
       {{"apiVersion", "v1"}, {"kind", kind}, {"namespace", object.ns}, {"name", object.name}, {"uid", object.uid}}},
      {"type", event.warning ? "Warning" : "Normal"},
      {"reason", fitted_text(event.reason, word_bytes)},
      {"action", fitted_text(event.action.empty() ? event.reason : event.action, word_bytes)},
      {"note", fitted_text(event.note, note_bytes)},
      {"reportingController",
       is_label_value(reporter.controller) ? reporter.controller : name_part(reporter.controller, 63)},
      {"reportingInstance",
       fitted_text(reporter.instance.empty() ? reporter.controller : reporter.instance, word_bytes)}};
  return {.method = Method::Post,
          .path = fmt::format("/apis/events.k8s.io/v1/namespaces/{}/events", url_escaped(ns)),
          .body = json_text(body)};
}

}  // namespace

std::string rfc3339_text(Time time) { return utc_text(time); }

Call get_pod(PodRef pod) { return {.path = pod_path(pod)}; }

Call bind_pod(PodRef pod, std::string_view node, std::string_view admission_record) {
  Json body{{"apiVersion", "v1"},
            {"kind", "Binding"},
            {"metadata", {{"name", pod.name}, {"uid", pod.uid}}},
            {"target", {{"kind", "Node"}, {"name", node}}}};
  if (!admission_record.empty())
    body["metadata"]["annotations"][std::string(keys::admission_record)] = admission_record;
  return {.method = Method::Post, .path = pod_path(pod) + "/binding", .body = json_text(body)};
}

Call delete_pod(PodRef pod) {
  const Json body{{"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"uid", pod.uid}}}};
  return {.method = Method::Delete, .path = pod_path(pod), .body = json_text(body)};
}

Call mark_not_scheduled(const Pod& pod, const NotScheduled& condition, std::string_view nominated_node, Time now) {
  Json written = condition_json("PodScheduled", false, condition.reason, condition.message);
  if (!pod.not_scheduled) written["lastTransitionTime"] = utc_text(now);
  Json patch = status_patch(pod);
  patch["metadata"]["resourceVersion"] = pod.version;
  patch["status"]["conditions"].push_back(std::move(written));
  if (nominated_node != pod.extras->nominated_node) {
    patch["status"]["nominatedNodeName"] = nominated_node.empty() ? Json() : Json(nominated_node);
  }
  return patch_status(pod, patch);
}

Call clear_nominated_node(PodRef pod) { return set_pod_status(pod, R"({"nominatedNodeName": null})"); }

Call set_pod_status(PodRef pod, const std::string& status_json) {
  Json patch = status_patch(pod);
  patch["status"] = Json::parse(status_json);
  return patch_status(pod, patch);
}

// A pod's status takes its annotations too, so the two cannot disagree, and no right to patch pods is needed.
Call mark_own_act(const Pod& pod, const Act& act) {
  Json patch = Json::parse(own_act_patch(pod, act));
  patch["metadata"]["resourceVersion"] = pod.version;
  return patch_status(pod, patch);
}

Call mark_notice(PodRef pod, const Eviction& eviction, Time now) {
  Json patch = status_patch(pod);
  patch["metadata"]["annotations"][std::string(keys::evict_at)] = utc_text(eviction.due);
  const std::string_view reason = eviction.for_quota ? eviction_condition::quota_notice : eviction_condition::notice;
  add_condition(patch, condition_json(eviction_condition::type, true, reason, fitted_text(eviction.why, note_bytes)),
                now);
  return patch_status(pod, patch);
}

Call mark_disruption_target(PodRef pod, std::string_view message, Time now) {
  const std::string text = fitted_text(message, note_bytes);
  Json patch = status_patch(pod);
  add_condition(patch, condition_json("DisruptionTarget", true, "PreemptionByScheduler", text), now);
  add_condition(patch, condition_json(eviction_condition::type, true, eviction_condition::evicted, text), now);
  return patch_status(pod, patch);
}

Call mark_called_off(PodRef pod, bool was_target, Time now) {
  const auto undone = [](std::string_view type) {
    return condition_json(type, false, eviction_condition::called_off, "The eviction is called off.");
  };
  Json patch = status_patch(pod);
  patch["metadata"]["annotations"][std::string(keys::evict_at)] = nullptr;
  add_condition(patch, undone(eviction_condition::type), now);
  if (was_target) add_condition(patch, undone("DisruptionTarget"), now);
  return patch_status(pod, patch);
}

Call mark_gang(PodRef pod, GangMark mark, Time now) {
  constexpr std::array<std::string_view, gang_mark_reasons.size()> messages{
      "", "Its gang is placed whole, without placeholders for the members that exist.",
      "Its gang has had every placeholder bound.", "Its gang was given up, and its pods are scheduled one by one."};
  const auto index = static_cast<std::size_t>(mark);
  Json patch = status_patch(pod);
  add_condition(patch, condition_json(gang_condition, true, gang_mark_reasons.at(index), messages.at(index)), now);
  return patch_status(pod, patch);
}

Call mark_failed(PodRef pod, std::string_view reason, std::string_view message) {
  Json patch = status_patch(pod);
  patch["status"] = {{"phase", "Failed"}, {"reason", reason}, {"message", fitted_text(message, note_bytes)}};
  return patch_status(pod, patch);
}

// The annotation lets the volume controller free the volume if the claim is bound to another.
Call prebind_volume(const Volume& volume, const Claim& claim) {
  Json patch;
  patch["metadata"] = {{"resourceVersion", volume.version},
                       {"annotations", {{"pv.kubernetes.io/bound-by-controller", "yes"}}}};
  patch["spec"]["claimRef"] = {{"apiVersion", "v1"},
                               {"kind", "PersistentVolumeClaim"},
                               {"namespace", claim.ns},
                               {"name", claim.name},
                               {"uid", claim.uid}};
  return {Method::Patch, "/api/v1/persistentvolumes/" + url_escaped(volume.name),
          std::string(strategic_merge_patch_type), json_text(patch)};
}

Call select_node(const Claim& claim, std::string_view node) {
  Json patch;
  patch["metadata"]["resourceVersion"] = claim.version;
  patch["metadata"]["annotations"][std::string(keys::selected_node)] = node;
  return {
      Method::Patch,
      fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims/{}", url_escaped(claim.ns), url_escaped(claim.name)),
      std::string(strategic_merge_patch_type), json_text(patch)};
}

Call set_pod_group_status(const PodGroup& group, std::string_view version, const PodGroupStatus& status, Time now) {
  const std::string path = fmt::format("/apis/{}/{}/namespaces/{}/podgroups/{}", pod_group_api(group.kind)->group,
                                       version, url_escaped(group.ns), url_escaped(group.name));
  Json patch{{"metadata", {{"uid", group.uid}}}};
  // Volcano's CRD has no status subresource.
  if (group.kind == Kind::VolcanoPodGroup) {
    patch["status"] = {{"phase", name_of(status.phase)},
                       {"running", status.running},
                       {"succeeded", status.succeeded},
                       {"failed", status.failed}};
    return {Method::Patch, path, std::string(merge_patch_type), json_text(patch)};
  }
  const bool holds = status.scheduled == PodGroupStatus::Scheduled::True;
  Json written =
      condition_json(scheduled_condition_in(version), holds, holds ? "Scheduled" : "Unschedulable",
                     holds ? "Its pods have nodes." : "Its pods wait. Their PodScheduled condition says why.");
  written["lastTransitionTime"] = utc_text(now);
  written["observedGeneration"] = group.generation;
  patch["status"]["conditions"].push_back(std::move(written));
  return {Method::Patch, path + "/status", std::string(strategic_merge_patch_type), json_text(patch)};
}

Call create_pod_event(PodRef pod, const Event& event, const Reporter& reporter, Time now, std::uint64_t serial) {
  return create_event("Pod", pod, event, reporter, now, serial);
}

Call create_node_event(const ObjectName& node, const Event& event, const Reporter& reporter, Time now,
                       std::uint64_t serial) {
  return create_event("Node", {"", node.name, node.uid}, event, reporter, now, serial);
}

Call create_config_map_event(std::string_view ns, const ObjectName& map, const Event& event, const Reporter& reporter,
                             Time now, std::uint64_t serial) {
  return create_event("ConfigMap", {ns, map.name, map.uid}, event, reporter, now, serial);
}

}  // namespace troupe::kube
