#include "tests/system/world/manifests.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace troupe::system_simulation {
namespace {

constexpr const char* host_label = "kubernetes.io/hostname";
constexpr const char* required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* class_prefix = "priority-";
constexpr const char* task_group_key = "yunikorn.apache.org/task-group-name";

std::int64_t whole_seconds(Duration duration) { return duration / std::chrono::seconds(1); }

const char* role_name(Role role) { return role == Role::Leader ? "leader" : "worker"; }

Json quantities_of(Amount amount) {
  Json quantities{{"cpu", std::to_string(amount.cpu)}};
  if (amount.gpu > 0) quantities[Amount::gpu_name] = std::to_string(amount.gpu);
  return quantities;
}

// A pod's spec and a task group spell these alike.
void add_needs(const Needs& needs, const Job& job, Json& spec) {
  if (!needs.zone.empty()) spec["nodeSelector"]["zone"] = needs.zone;
  if (needs.tolerates) spec["tolerations"][0] = {{"operator", "Exists"}};
  const auto add_term = [&](const char* kind, const std::string& peer) {
    Json& term = spec["affinity"][kind][required_terms].emplace_back();
    term["topologyKey"] = host_label;
    term["labelSelector"]["matchLabels"]["job"] = peer;
  };
  if (needs.apart) add_term("podAntiAffinity", job.name);
  if (!needs.avoids.empty()) add_term("podAntiAffinity", needs.avoids);
  if (!needs.near.empty()) add_term("podAffinity", needs.near);
  if (!needs.node.empty()) {
    spec["affinity"]["nodeAffinity"][required_terms]["nodeSelectorTerms"][0]["matchFields"][0] = {
        {"key", "metadata.name"}, {"operator", "In"}, {"values", Json::array({needs.node})}};
  }
}

std::string task_groups_of(const Job& job) {
  Json groups = Json::array();
  const auto add = [&](Role role, int members) {
    Json group{{"name", role_name(role)}, {"minMember", members}, {"minResource", quantities_of(job.size_of(role))}};
    if (!job.plain_groups) add_needs(job.needs, job, group);
    if (!job.plain_groups && job.needs.apart) group["labels"]["job"] = job.name;
    groups.push_back(std::move(group));
  };
  if (job.leader) add(Role::Leader, 1);
  add(Role::Worker, job.minimum - (job.leader ? 1 : 0));
  return groups.dump();
}

void add_gang(const Pod& pod, Json& manifest) {
  const Job& job = *pod.job;
  Json& labels = manifest["metadata"]["labels"];
  Json& annotations = manifest["metadata"]["annotations"];
  if (!job.disruption.empty()) annotations["troupe/disruption"] = job.disruption;
  if (job.one_zone) annotations["troupe/topology"] = "zone";
  if (job.prefers_one_zone) annotations["troupe/preferredTopology"] = "zone";
  if (job.has_task_groups()) {
    annotations[task_group_key] = role_name(pod.role);
    if (job.owner == Owner::Spark && pod.role == Role::Worker) return;
    annotations["yunikorn.apache.org/task-groups"] = task_groups_of(job);
    annotations["yunikorn.apache.org/schedulingPolicyParameters"] =
        fmt::format("gangSchedulingStyle={} placeholderTimeoutInSeconds={}",
                    job.gang == GangKind::Hard ? "Hard" : "Soft", whole_seconds(job.placeholder_timeout));
  } else if (job.gang == GangKind::Plugins) {
    labels["scheduling.x-k8s.io/pod-group"] = job.name;
  } else if (job.gang == GangKind::Volcano) {
    annotations["scheduling.k8s.io/group-name"] = job.name;
    annotations["volcano.sh/task-spec"] = role_name(pod.role);
  } else if (job.gang == GangKind::Native) {
    manifest["spec"]["schedulingGroup"]["podGroupName"] = job.name;
  } else {
    annotations["troupe/minMembers"] = std::to_string(job.minimum);
    if (job.gang == GangKind::JobSet) {
      labels["jobset.sigs.k8s.io/jobset-name"] = job.name;
      labels["jobset.sigs.k8s.io/jobset-uid"] = "set-" + job.name;
    }
    if (job.gang == GangKind::LeaderWorkerSet) labels["leaderworkerset.sigs.k8s.io/group-key"] = "key-" + job.name;
  }
}

Json controller_of(const Pod& pod) {
  const Job& job = *pod.job;
  const auto reference = [](const char* kind, const std::string& name, const std::string& uid) {
    return Json{{"kind", kind}, {"name", name}, {"uid", uid}, {"controller", true}};
  };
  if (!pod.owner_pod.empty()) return reference("Pod", job.name + "-0", pod.owner_pod);
  // The leader of a JobSet or a LeaderWorkerSet has another controller than the workers.
  const bool by_role = job.gang == GangKind::JobSet || job.gang == GangKind::LeaderWorkerSet;
  const std::string name = by_role ? job.name + '-' + role_name(pod.role) : job.name;
  if (job.owner == Owner::Job) return reference("Job", name, "owner-" + name);
  if (job.owner == Owner::StatefulSet) return reference("StatefulSet", name, "owner-" + name);
  if (job.owner == Owner::DaemonSet) return reference("DaemonSet", name, "owner-" + name);
  if (job.owner == Owner::Static) return reference("Node", job.node, "node-" + job.node);
  return nullptr;
}

}  // namespace

Json node_manifest(const Node& node) {
  Json manifest;
  manifest["metadata"] = {{"name", node.name}, {"labels", {{host_label, node.name}, {"zone", node.zone}}}};
  manifest["spec"]["unschedulable"] = node.cordoned;
  if (node.tainted) manifest["spec"]["taints"][0] = {{"key", "dedicated"}, {"effect", "NoSchedule"}};
  manifest["status"]["allocatable"] = quantities_of(node.capacity);
  manifest["status"]["allocatable"]["pods"] = "110";
  return manifest;
}

Json pod_manifest(const Pod& pod) {
  const Job& job = *pod.job;
  Json manifest;
  Json& metadata = manifest["metadata"];
  Json& spec = manifest["spec"];
  metadata["name"] = pod.name;
  metadata["namespace"] = job.ns;
  metadata["labels"]["job"] = job.name;
  metadata["labels"]["queue"] = job.queue;
  if (!job.id.empty()) metadata["labels"]["applicationId"] = job.id;
  if (job.owner == Owner::Spark) metadata["labels"]["spark-role"] = pod.role == Role::Leader ? "driver" : "executor";
  metadata["annotations"]["yunikorn.apache.org/user.info"] = fmt::format(R"({{"user": "{}"}})", job.user);
  if (!job.max_runtime.empty()) metadata["annotations"]["troupe/maxRuntime"] = job.max_runtime;
  if (Json controller = controller_of(pod); !controller.is_null())
    metadata["ownerReferences"][0] = std::move(controller);
  spec["schedulerName"] = pod.ours() ? "yunikorn" : "default-scheduler";
  spec["restartPolicy"] = job.restarts_always() ? "Always" : "Never";
  spec["terminationGracePeriodSeconds"] = whole_seconds(job.grace_period);
  spec["containers"][0]["resources"]["requests"] = quantities_of(pod.size);
  if (pod.needs.port) spec["containers"][0]["ports"][0] = {{"containerPort", 80}, {"hostPort", 80}};
  if (job.priority != 0) spec["priorityClassName"] = class_prefix + std::to_string(job.priority);
  if (job.never_preempts) spec["preemptionPolicy"] = "Never";
  add_needs(pod.needs, job, spec);
  if (job.gang != GangKind::None) add_gang(pod, manifest);
  return manifest;
}

Json claim_gpus(Amount size, Json& pod) {
  Json& annotations = pod["metadata"]["annotations"];
  if (const auto groups = annotations.find("yunikorn.apache.org/task-groups"); groups != annotations.end()) {
    *groups = absl::StrReplaceAll(groups->get<std::string>(), {{Amount::gpu_name, Amount::device_name}});
  }
  if (size.gpu == 0) return nullptr;
  pod["spec"]["containers"][0]["resources"]["requests"].erase(Amount::gpu_name);
  pod["spec"]["resourceClaims"][0] = {{"name", "gpus"}, {"resourceClaimTemplateName", "gpus"}};
  Json spec;
  spec["devices"]["requests"][0] = {{"name", "r"}, {"exactly", {{"deviceClassName", "gpu"}, {"count", size.gpu}}}};
  return spec;
}

Json priority_class_manifest(int priority) {
  return {{"metadata", {{"name", class_prefix + std::to_string(priority)}}}, {"value", priority}};
}

int priority_of(const Json& spec) {
  const std::string name = spec.value("priorityClassName", "");
  return name.empty() ? 0 : std::stoi(name.substr(name.find('-') + 1));
}

Json budget_manifest(const Job& job) {
  Json manifest;
  manifest["metadata"] = {{"name", job.name}, {"namespace", job.ns}};
  manifest["spec"]["selector"]["matchLabels"]["job"] = job.name;
  manifest["status"]["disruptionsAllowed"] = 0;
  return manifest;
}

Json pod_group_manifest(const Job& job) {
  Json manifest;
  manifest["metadata"] = {{"name", job.name}, {"namespace", job.ns}};
  Json& spec = manifest["spec"];
  if (job.gang == GangKind::Native) {
    spec["schedulingPolicy"]["gang"]["minCount"] = job.minimum;
  } else {
    spec["minMember"] = job.minimum;
  }
  if (job.has_role_minimums()) spec["minTaskMember"] = {{"leader", 1}, {"worker", job.minimum - 1}};
  return manifest;
}

Pod read_placeholder(const Json& manifest) {
  const Json& metadata = manifest.at("metadata");
  const Json& spec = manifest.at("spec");
  const Json& requests = spec.at("containers").at(0).at("resources").at("requests");
  return {.name = metadata.at("name"),
          .role = metadata.at("annotations").at(task_group_key) == "leader" ? Role::Leader : Role::Worker,
          .size = {std::stoi(requests.value("cpu", "0")),
                   std::stoi(requests.value(Amount::gpu_name, requests.value(Amount::device_name, "0")))},
          .needs = {.zone = spec.value("nodeSelector", Json::object()).value("zone", ""),
                    .tolerates = spec.contains("tolerations"),
                    .apart = spec.contains("affinity")},
          .placeholder = true,
          .owner_pod = metadata.at("ownerReferences").at(0).at("uid")};
}

}  // namespace troupe::system_simulation
