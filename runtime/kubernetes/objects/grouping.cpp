#include "runtime/kubernetes/objects/grouping.hpp"

#include <optional>
#include <string>

#include <fmt/format.h>
#include <zlib.h>

#include "runtime/base/limits.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/sanitize.hpp"

namespace troupe::kube {
namespace {

struct Workload {
  std::string name;  // for people
  std::string key;   // for ApplicationInfo::workload
};

std::string_view label_text(const Pod& pod, std::string_view key) {
  const std::string* value = find_label(pod.labels, key);
  return value != nullptr ? std::string_view(*value) : "";
}

// A PodGroup is known by its name alone, as its pods outlive it and may come before it.
Workload workload_of(const PodGroupRef& group) {
  std::string name = group.name;
  for (const std::string& more : {group.part, group.replica}) name += more.empty() ? "" : '-' + more;
  return {name, fmt::format("{}/{}/{}/{}", pod_group_api(group.kind)->group, group.name, group.part, group.replica)};
}

// The leader and the workers have different controllers. A rolling update keeps the group's key.
std::optional<Workload> leader_worker_group_of(const Pod& pod) {
  const auto label = [&](std::string_view key) {
    return label_text(pod, fmt::format("leaderworkerset.sigs.k8s.io/{}", key));
  };
  if (label("group-key").empty()) return std::nullopt;
  return Workload{label("name").empty() ? std::string(label("group-key"))
                                        : fmt::format("{}-{}", label("name"), label("group-index")),
                  fmt::format("leader-worker-group/{}/{}", label("group-key"), label("template-revision-hash"))};
}

// A JobSet that restarts makes all its pods anew, so each attempt is a run of its own.
std::optional<Workload> job_set_of(const Pod& pod) {
  const auto label = [&](std::string_view key) { return label_text(pod, fmt::format("jobset.sigs.k8s.io/{}", key)); };
  if (label("jobset-uid").empty() && label("jobset-name").empty()) return std::nullopt;
  return Workload{std::string(label(label("jobset-name").empty() ? "jobset-uid" : "jobset-name")),
                  fmt::format("job-set/{}/{}/{}", label("jobset-name"), label("jobset-uid"), label("restart-attempt"))};
}

std::optional<Workload> controller_of(const Field& metadata) {
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) return Workload{owner["name"].string(), "controller/" + owner["uid"].string()};
  }
  return std::nullopt;
}

// Bare pods have only their declaration of the gang in common. Placeholders store the key, so its checksum must be the
// same in every build.
Workload workload_of_bare(const Pod& pod, const ApplicationInfo& app_info) {
  const std::string_view text = app_info.gang ? app_info.gang->text : std::string_view();
  const std::vector<Bytef> bytes(text.begin(), text.end());
  return {app_info.min_members > 0 ? fmt::format("{}-gang-of-{}", pod.ns, app_info.min_members) : pod.ns + "-gang",
          fmt::format("bare/{}/{:x}", app_info.min_members, crc32_z(0, bytes.data(), bytes.size()))};
}

Workload workload_of(const Field& metadata, const Pod& pod, const ApplicationInfo& app_info) {
  if (pod.pod_group) return workload_of(*pod.pod_group);
  if (auto group = leader_worker_group_of(pod)) return *group;
  if (auto set = job_set_of(pod)) return *set;
  if (auto controller = controller_of(metadata)) return *controller;
  return workload_of_bare(pod, app_info);
}

}  // namespace

std::shared_ptr<const PodGroupRef> read_pod_group_ref(const Field& object, const Pod& pod) {
  const Field spec = object["spec"];
  const Field workload = spec["workloadRef"];
  const Field volcano = object["metadata"]["annotations"]["scheduling.k8s.io/group-name"];
  for (PodGroupRef ref : {PodGroupRef{Kind::PodGroup, spec["schedulingGroup"]["podGroupName"].string()},
                          {Kind::Workload, workload["name"].string(), workload["podGroup"].string(),
                           workload["podGroupReplicaKey"].string()},
                          {Kind::PluginsPodGroup, std::string(label_text(pod, "scheduling.x-k8s.io/pod-group"))},
                          {Kind::VolcanoPodGroup, volcano.bounded_string(limits::identifier_bytes)}}) {
    if (!ref.name.empty()) return std::make_shared<const PodGroupRef>(std::move(ref));
  }
  return nullptr;
}

std::string_view read_volcano_role(const Field& object, const Pod& pod) {
  constexpr std::string_view key = "volcano.sh/task-spec";
  const std::string_view annotated = object["metadata"]["annotations"][key].text();
  return annotated.empty() ? label_text(pod, key) : annotated;
}

void read_workload(const Field& metadata, const Pod& pod, ApplicationInfo& app_info) {
  if (pod.placeholder) {
    app_info.workload = metadata["annotations"][keys::workload].string();
  } else if (pod.pod_group || app_info.min_members > 0 || app_info.gang || !app_info.task_group.empty()) {
    Workload workload = workload_of(metadata, pod, app_info);
    app_info.application = fitted_text(workload.name, limits::identifier_bytes / 2);
    app_info.workload = std::move(workload.key);
  }
}

}  // namespace troupe::kube
