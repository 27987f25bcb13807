#include "runtime/what_if/manifests.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/what_if/manifest_reader.hpp"

namespace troupe::what_if {
namespace {

using kube::Json;
using kube::Kind;

// These make no pods, and have no bearing on where pods go.
constexpr auto idle_kinds = std::to_array<std::string_view>(
    {"ClusterRole", "ClusterRoleBinding", "ConfigMap", "HorizontalPodAutoscaler", "Ingress", "NetworkPolicy", "Role",
     "RoleBinding", "Secret", "Service", "ServiceAccount"});

// The kind under which the store keeps an object that makes no pods, if it does.
std::optional<Kind> stored_kind(const std::string& group, const std::string& kind) {
  for (const kube::PodGroupApi& api : kube::pod_group_apis()) {
    if (api.group == group && api.noun == kind) return api.kind;
  }
  static const std::map<std::string, Kind> others{{"Namespace", Kind::Namespace},
                                                  {"PersistentVolumeClaim", Kind::Claim},
                                                  {"PodDisruptionBudget", Kind::DisruptionBudget},
                                                  {"PriorityClass", Kind::PriorityClass},
                                                  {"ResourceClaim", Kind::ResourceClaim}};
  const auto found = others.find(kind);
  return found == others.end() ? std::nullopt : std::optional(found->second);
}

Json controller_reference(const std::string& kind, const std::string& name, const std::string& uid) {
  return Json::array({{{"kind", kind}, {"name", name}, {"uid", uid}, {"controller", true}}});
}

std::int64_t count_in(const Json& spec, const char* key, std::int64_t absent) {
  const Json value = spec.value(key, Json(absent));
  if (!value.is_number_integer() || value < 0) throw BadQuestion(fmt::format("{} must be a whole number", key));
  return value;
}

// Pods that are alike.
struct Workload {
  std::string kind;
  std::string name;
  std::string ns;
  Json pod;
  std::int64_t count = 1;

  bool is_bare() const { return kind == "Pod"; }
};

Workload pods_of_job(Workload workload, const Json& spec) {
  const std::int64_t parallelism = count_in(spec, "parallelism", 1);
  workload.count = std::min(parallelism, count_in(spec, "completions", parallelism));
  workload.pod = spec.value("template", Json::object());
  Json& labels = workload.pod["metadata"]["labels"];
  labels["job-name"] = labels["batch.kubernetes.io/job-name"] = workload.name;
  return workload;
}

// A StatefulSet's claims are made for each pod, like ephemeral ones.
Workload pods_of_replicas(Workload workload, const Json& spec) {
  workload.count = count_in(spec, "replicas", 1);
  workload.pod = spec.value("template", Json::object());
  for (const Json& claim : spec.value("volumeClaimTemplates", Json::array())) {
    workload.pod["spec"]["volumes"].push_back(
        {{"name", claim.at("metadata").at("name")}, {"ephemeral", {{"volumeClaimTemplate", claim}}}});
  }
  return workload;
}

// A slip here would make a pod that asks for nothing, and fits anywhere.
void check_keys_of_resources(const Json& containers) {
  for (const Json& container : containers) {
    const Json resources = container.value("resources", Json::object());
    for (const auto& [key, value] : resources.items()) {
      if (key != "requests" && key != "limits" && key != "claims")
        throw BadQuestion(fmt::format("a container's resources have the unknown field {}", excerpt(key)));
    }
  }
}

class Submitter {
 public:
  Submitter(const Question& question, NewObjects& objects, OutcomeRecorder& recorder, Time now)
      : question_(question), objects_(objects), recorder_(recorder), now_(now) {}

  void take(Json object) {
    const std::string kind = object.at("kind");
    const Json metadata = object.value("metadata", Json::object());
    const std::string prefix = metadata.value("generateName", "");
    const std::string name = metadata.value("name", prefix.substr(0, prefix.find_last_not_of('-') + 1));
    if (name.empty()) throw BadQuestion(fmt::format("a {} has no name", excerpt(kind)));
    const Workload named{kind, name, metadata.value("namespace", question_.space)};
    object["metadata"]["name"] = name;
    object.erase("status");
    about(named, [&] { take(named, std::move(object)); });
  }

  // The pods come last, as they may need any of the other objects.
  void create_pods(const PodsCreated& created) {
    for (auto each = workloads_.begin(); each != workloads_.end(); ++each) {
      about(*each, [&] { create_pods_of(*each); });
      const auto next = std::next(each);
      if (next == workloads_.end() || !each->is_bare() || !next->is_bare()) created(std::exchange(pods_, {}));
    }
  }

 private:
  template <class Step>
  static void about(const Workload& object, const Step& step) {
    const auto naming = [&](std::string_view cause) {
      return BadQuestion(fmt::format("the {} {}: {}", excerpt(object.kind), excerpt(object.name), cause));
    };
    try {
      step();
    } catch (const BadQuestion& error) {
      throw naming(error.what());
    } catch (const Json::exception& error) {
      throw naming(fmt::format("a field is missing or has the wrong type ({})", error.what()));
    }
  }

  void take(Workload named, Json object) {
    const std::string version = object.value("apiVersion", "");
    const std::string group = version.find('/') == std::string::npos ? "" : version.substr(0, version.find('/'));
    const std::string kind = named.kind;
    const Json spec = object.value("spec", Json::object());
    if (kind == "Pod") {
      named.pod = std::move(object);
      add(std::move(named));
    } else if (group == "batch" && spec.value("suspend", false)) {
      recorder_.add_note(fmt::format("The {} {} is suspended, so it makes no pods.", kind, excerpt(named.name)));
    } else if (group == "batch" && (kind == "Job" || kind == "CronJob")) {
      add(pods_of_job(std::move(named), kind == "Job" ? spec : spec.at("jobTemplate").at("spec")));
    } else if (group == "apps" && (kind == "Deployment" || kind == "ReplicaSet" || kind == "StatefulSet")) {
      add(pods_of_replicas(std::move(named), spec));
    } else if (kind == "ResourceClaimTemplate") {
      claim_templates_[kube::key_in(named.ns, named.name)] = spec;
    } else if (const std::optional<Kind> stored = stored_kind(group, kind)) {
      if (!exists(*stored, named)) create(*stored, std::move(object), named.ns);
    } else if (std::ranges::count(idle_kinds, kind) == 0) {
      if (version.empty()) throw BadQuestion("it has no apiVersion");
      throw BadQuestion(
          "what-if cannot tell which pods this kind makes. Give it Pods, Jobs, CronJobs, Deployments, ReplicaSets or "
          "StatefulSets");
    }
  }

  // Applying a manifest leaves a claim its volume or its devices.
  bool exists(Kind kind, const Workload& named) const {
    const std::string key = kube::key_in(named.ns, named.name);
    return (kind == Kind::Claim && store().storage_cache().claim(key) != nullptr) ||
           (kind == Kind::ResourceClaim && store().device_cache().claim(key) != nullptr);
  }

  void create(Kind kind, Json object, const std::string& ns) {
    const std::string key = kube::key_in(ns, object["metadata"]["name"]);
    objects_.create(kind, std::move(object), ns, now_);
    if (kind != Kind::Claim) return;
    const kube::Claim& claim = *store().storage_cache().claim(key);
    const kube::StorageClass* storage_class = store().storage_cache().storage_class(claim.terms.storage_class);
    if (storage_class == nullptr || !storage_class->waits_for_first_consumer) objects_.provision(claim);
  }

  void add(Workload workload) {
    const auto count = static_cast<std::size_t>(workload.count);
    if (count > max_new_pods - pod_count_)
      throw BadQuestion(fmt::format("the manifests make more than {} pods", max_new_pods));
    pod_count_ += count;
    pod_bytes_ += count * kube::json_text(workload.pod).size();
    if (pod_bytes_ > max_new_pod_bytes)
      throw BadQuestion(fmt::format("the manifests make more than {} MiB of pods", max_new_pod_bytes >> 20U));
    workloads_.push_back(std::move(workload));
  }

  // Does what the webhook would. Returns whether the pods are ours.
  bool route(Workload& workload) {
    const kube::SchedulerNames& names = store().options().scheduler_names;
    Json& spec = workload.pod["spec"];
    const std::string scheduler = spec.value("schedulerName", "");
    const std::string what = fmt::format("The {} {}", workload.kind, excerpt(workload.name));
    if (scheduler.empty() || scheduler == "default-scheduler") {
      recorder_.add_note(fmt::format("{} does not name the scheduler {}, and is taken as if the webhook had routed it.",
                                     what, names.first()));
      spec["schedulerName"] = names.first();
    } else if (!names.contains(scheduler)) {
      recorder_.add_note(fmt::format("{} is left out, as it names the scheduler {}.", what, excerpt(scheduler)));
      return false;
    }
    if (!question_.user.empty()) {
      workload.pod["metadata"]["annotations"][std::string(kube::keys::user)] =
          kube::json_text({{"user", question_.user}});
    }
    return true;
  }

  void create_pods_of(Workload& workload) {
    if (workload.pod["spec"]["containers"].empty()) throw BadQuestion("its pods have no containers");
    check_keys_of_resources(workload.pod["spec"]["containers"]);
    if (!workload.pod["spec"].value("nodeName", "").empty())
      throw BadQuestion("its pods have a nodeName, so no scheduler places them. Use a nodeSelector");
    if (!route(workload)) return;
    const bool is_bare = workload.is_bare();
    if (!is_bare) {
      workload.pod["metadata"]["ownerReferences"] =
          controller_reference(workload.kind, workload.name, objects_.new_id());
    }
    for (std::int64_t index = 0; index < workload.count; ++index) {
      create_pod(workload.pod, is_bare ? workload.name : fmt::format("{}-{}", workload.name, index), workload.ns);
    }
  }

  void create_pod(Json pod, const std::string& name, const std::string& ns) {
    pod["metadata"]["name"] = name;
    std::vector<std::pair<Kind, Json>> claims = claims_from_templates(pod, name, ns);
    const std::string uid = objects_.create(Kind::Pod, std::move(pod), ns, now_);
    for (auto& [kind, claim] : claims) {
      claim["metadata"]["ownerReferences"] = controller_reference("Pod", name, uid);
      create(kind, std::move(claim), ns);
    }
    const kube::Pod& created = *store().pod(uid);
    if (!created.extras->blocked_reason.empty() && !created.extras->awaits_pod_group)
      throw BadQuestion(created.extras->blocked_reason);
    std::vector<std::string> warnings = created.extras->warnings;
    if (created.ours() && created.app_info->gang && !created.app_info->gang->error.empty())
      warnings.push_back(created.app_info->gang->error);
    for (const std::string& warning : warnings) {
      if (warnings_.insert(warning).second) recorder_.add_note(fmt::format("{}/{}: {}", ns, name, warning));
    }
    recorder_.note_submitted(uid);
    pods_.push_back(uid);
  }

  // Also notes the ResourceClaims in the pod's status, as their controller does.
  std::vector<std::pair<Kind, Json>> claims_from_templates(Json& pod, const std::string& name, const std::string& ns) {
    std::vector<std::pair<Kind, Json>> claims;
    const auto add_claim = [&](Kind kind, Json claim, const Json& entry) {
      std::string claim_name = name + '-' + entry.at("name").get<std::string>();
      claim["metadata"]["name"] = claim_name;
      claims.emplace_back(kind, std::move(claim));
      return claim_name;
    };
    for (const Json& volume : pod["spec"].value("volumes", Json::array())) {
      if (volume.contains("ephemeral")) add_claim(Kind::Claim, volume["ephemeral"].at("volumeClaimTemplate"), volume);
    }
    for (const Json& entry : pod["spec"].value("resourceClaims", Json::array())) {
      const std::string wanted = entry.value("resourceClaimTemplateName", "");
      if (wanted.empty()) continue;
      const Json* found = kube::find_in(claim_templates_, kube::key_in(ns, wanted));
      if (found == nullptr) throw BadQuestion("add its ResourceClaimTemplate " + excerpt(wanted) + " to the manifest");
      pod["status"]["resourceClaimStatuses"].push_back(
          {{"name", entry.at("name")}, {"resourceClaimName", add_claim(Kind::ResourceClaim, *found, entry)}});
    }
    return claims;
  }

  kube::Store& store() const { return objects_.store(); }

  const Question& question_;
  NewObjects& objects_;
  OutcomeRecorder& recorder_;
  Time now_;
  std::vector<Workload> workloads_;
  std::map<std::string, Json> claim_templates_;
  std::size_t pod_count_ = 0;
  std::size_t pod_bytes_ = 0;
  std::set<std::string> warnings_;
  std::vector<std::string> pods_;
};

}  // namespace

void submit_manifests(const Question& question, NewObjects& objects, OutcomeRecorder& recorder, Time now,
                      const PodsCreated& created) {
  Submitter submitter(question, objects, recorder, now);
  for (std::size_t index = 0; index < question.manifests.size(); ++index) {
    const auto naming = [&](std::string_view cause) {
      return BadQuestion(fmt::format("manifest {}: {}", index + 1, cause));
    };
    try {
      for (Json& object : objects_in(question.manifests[index])) submitter.take(std::move(object));
    } catch (const BadQuestion& error) {
      throw naming(error.what());
    } catch (const Json::exception& error) {
      throw naming(fmt::format("an object's kind or metadata has the wrong type ({})", error.what()));
    }
  }
  submitter.create_pods(created);
}

}  // namespace troupe::what_if
