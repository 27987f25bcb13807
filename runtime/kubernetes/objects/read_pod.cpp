#include <algorithm>
#include <limits>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/act_record.hpp"
#include "runtime/kubernetes/objects/admission_record.hpp"
#include "runtime/kubernetes/objects/amounts.hpp"
#include "runtime/kubernetes/objects/application_info.hpp"
#include "runtime/kubernetes/objects/grouping.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/migrated_volumes.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/objects/read_constraints.hpp"
#include "runtime/kubernetes/objects/read_device_uses.hpp"

namespace troupe::kube {
namespace {

Phase phase_named(std::string_view name) {
  if (name.empty() || name == "Pending") return Phase::Pending;
  if (name == "Succeeded") return Phase::Succeeded;
  return name == "Failed" ? Phase::Failed : Phase::Running;
}

void read_identity(const Field& metadata, Pod& pod) {
  pod.uid = metadata["uid"].string();
  pod.name = metadata["name"].string();
  pod.ns = metadata["namespace"].string();
  pod.version = metadata["resourceVersion"].string();
  pod.terminating = static_cast<bool>(metadata["deletionTimestamp"]);
}

// Both times were rounded down to a second. Anybody may have edited the annotation, so the core caps what it says.
EvictionPtr read_eviction(const Field& condition, const Field& metadata) {
  const std::string_view reason = condition["reason"].text();
  const bool for_quota = reason == eviction_condition::quota_notice;
  const bool begun = reason == eviction_condition::evicted;
  if (condition["status"].text() != "True" || (!for_quota && !begun && reason != eviction_condition::notice))
    return nullptr;
  constexpr Duration rounding = std::chrono::seconds(1);
  Eviction eviction{.why = condition["message"].string(),
                    .decided = later(condition["lastTransitionTime"].time(), rounding),
                    .due = never,
                    .for_quota = for_quota,
                    .restored = true,
                    .begun = begun};
  problem_in("", [&] {
    if (const Field due = metadata["annotations"][keys::evict_at]) eviction.due = later(due.time(), rounding);
  });
  return std::make_shared<const Eviction>(std::move(eviction));
}

void read_status(const Field& object, Interners& interners, Pod& pod) {
  const Field status = object["status"];
  pod.phase = phase_named(status["phase"].text());
  if (std::string node = status["nominatedNodeName"].string(); !node.empty())
    pod.extras.edit().nominated_node = std::move(node);
  for (const Field& condition : status["conditions"].items()) {
    if (condition["type"].text() == gang_condition) {
      const auto* reason = std::ranges::find(gang_mark_reasons, condition["reason"].text());
      if (reason != gang_mark_reasons.end()) pod.gang_mark = static_cast<GangMark>(reason - gang_mark_reasons.begin());
    }
    if (pod.ours() && condition["type"].text() == eviction_condition::type) {
      pod.extras.edit().eviction = read_eviction(condition, object["metadata"]);
    }
    if (condition["type"].text() != "PodScheduled") continue;
    if (condition["status"].text() == "False") {
      pod.not_scheduled = interners.conditions.share({condition["reason"].string(), condition["message"].string()});
    } else if (pod.ours()) {
      pod.scheduled = condition["lastTransitionTime"].time();
    }
  }
}

Time read_end(const Field& status) {
  Time end{};
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Field& each : status[list].items()) {
      end = std::max(end, each["state"]["terminated"]["finishedAt"].time());
    }
  }
  return end;
}

void read_scheduling_fields(const Field& spec, Pod& pod) {
  pod.gated = !spec["schedulingGates"].items().empty();
  pod.restarts_always = spec["restartPolicy"].text() == "Always";
  pod.priority = spec["priority"].integer();
  constexpr std::int64_t usual_grace = 30;
  const std::int64_t grace = spec["terminationGracePeriodSeconds"].wide_integer(usual_grace);
  pod.grace_period = std::chrono::seconds(std::clamp<std::int64_t>(grace, 0, std::numeric_limits<std::int32_t>::max()));
  pod.may_preempt = spec["preemptionPolicy"].text() != "Never";
}

// The API server keeps it between 1 and 2^31 - 1.
void read_deadline(const Field& spec, Pod& pod) {
  if (const std::int32_t seconds = spec["activeDeadlineSeconds"].integer(); seconds > 0)
    pod.deadline = std::chrono::seconds(seconds);
}

void read_own_records(const Field& annotations, Interners& interners, Pod& pod) {
  const std::string_view act = annotations[keys::act].text();
  read_or_warn(keys::act, pod, [&] {
    if (auto own = read_own_act(act, pod)) pod.extras.edit().own_act = std::move(own);
  });
  if (pod.node.empty()) {
    for (const Field& each : annotations.members()) pod.annotation_bytes += each.name().size() + each.text().size();
  } else if (const auto body = admission_record_body(annotations[keys::admission_record].text(), pod); !body.empty()) {
    pod.admission_record = interners.admission_records.share(std::string(body));
  }
}

std::string node_named_in(const NodeNeeds& needs) {
  std::string node;
  for (const NodeChoice& choice : needs.choices) {
    for (const Selector& term : choice.any_of) {
      for (const Requirement& each : term) {
        if (each.of_name && each.test == Requirement::Test::In && !each.values.empty()) node = each.values.front();
      }
    }
  }
  return node;
}

void read_owners(const Field& metadata, Pod& pod) {
  for (const Field& owner : metadata["ownerReferences"].items()) {
    pod.is_static |= owner["kind"].text() == "Node";
    pod.of_daemon_set |= owner["kind"].text() == "DaemonSet";
    pod.of_stateful_set |= owner["kind"].text() == "StatefulSet";
    if (pod.ours() && owner["controller"].flag()) pod.owner = owner["uid"].string();
  }
  if (const std::string* set = find_label(pod.labels, "jobset.sigs.k8s.io/jobset-uid"); set != nullptr && !pod.bare()) {
    const std::string* attempt = find_label(pod.labels, "jobset.sigs.k8s.io/restart-attempt");
    pod.owner = *set + '/' + (attempt != nullptr ? *attempt : "");
  }
  if (pod.of_daemon_set) pod.extras.edit().required_node = node_named_in(pod.constraints->node);
}

void read_claim_uses(const Field& spec, Pod& pod) {
  for (const Field& volume : spec["volumes"].items()) {
    if (const Field claim = volume["persistentVolumeClaim"])
      pod.extras.edit().claims.push_back({claim["claimName"].string()});
    if (volume["ephemeral"]) pod.extras.edit().claims.push_back({pod.name + "-" + volume["name"].string(), true});
    if (auto attachment = migrated_attachment(volume))
      pod.extras.edit().inline_attachments.push_back(std::move(*attachment));
  }
}

// Ports, disks and anti-affinity are read for foreign pods too, as they keep our pods away. So are the
// other terms about pods, which draw or repel ours. A preference that cannot be read holds no pod back.
Constraints read_constraints(const Field& object, Pod& pod) {
  Constraints rules;
  const auto spec = [&] { return object["spec"]; };
  const auto peers = [&](std::string_view kind) {
    return read_peer_terms(spec()["affinity"][kind], pod.ns, pod.labels);
  };
  read_or_block("the pod's ports", pod, [&] { add_host_ports(spec(), rules.ports); });
  read_or_block("the pod's volumes", pod, [&] {
    add_inline_disks(spec(), pod.uid, rules.ports);
    read_claim_uses(spec(), pod);
  });
  read_or_block("the pod's anti-affinity", pod, [&] { rules.anti_affinity = peers("podAntiAffinity"); });
  read_or_warn("the pod's preferred affinity to pods", pod,
               [&] { rules.preferred.peers = read_preferred_peers(spec()["affinity"], pod.ns, pod.labels); });
  read_or_block("the pod's affinity", pod, [&] { rules.affinity = peers("podAffinity"); });
  if (!pod.ours()) return rules;
  const auto spreads = [&](Strength strength) {
    return read_spreads(spec()["topologySpreadConstraints"], strength, pod.ns, pod.labels);
  };
  read_or_block("the pod's rules for nodes", pod, [&] { rules.node = read_node_needs(spec()); });
  read_or_block("the pod's topology spread", pod, [&] { rules.spreads = spreads(Strength::Required); });
  read_or_warn("the pod's preferred nodes", pod,
               [&] { rules.preferred.nodes = read_preferred_nodes(spec()["affinity"]); });
  read_or_warn("the pod's preferred spread", pod, [&] { rules.preferred.spreads = spreads(Strength::Preferred); });
  return rules;
}

}  // namespace

Pod read_pod(const simdjson::dom::element& object, const PodOptions& options, Interners& interners) {
  const Field root("pod", object);
  Pod pod;
  Tags labels;
  bool ours = false;
  read_or_block("the pod's metadata", pod, [&] { read_identity(root["metadata"], pod); });
  read_or_block("the pod's labels", pod, [&] { labels = root["metadata"]["labels"].tags(); });
  pod.labels = interners.share_labels(std::move(labels));
  read_or_warn("the pod's creation time", pod, [&] { pod.created = root["metadata"]["creationTimestamp"].time(); });
  if (pod.terminating) {
    // The API server sets this time to the end of the grace period.
    read_or_warn("the pod's deletion time", pod,
                 [&] { pod.extras.edit().grace_ends = root["metadata"]["deletionTimestamp"].time(); });
  }
  read_or_block("the pod's spec", pod, [&] {
    pod.node = root["spec"]["nodeName"].string();
    ours = options.scheduler_names.contains(root["spec"]["schedulerName"].text());
    read_scheduling_fields(root["spec"], pod);
  });
  read_or_block("the pod's PodGroup", pod, [&] {
    if (!ours || !options.gangs_disabled) pod.pod_group = read_pod_group_ref(root, pod);
  });
  if (ours) read_application_info(root, options, interners, pod);
  if (ours) read_or_warn("the pod's deadline", pod, [&] { read_deadline(root["spec"], pod); });
  // read_application_info() has already reported annotations that cannot be read.
  if (ours) problem_in("", [&] { read_own_records(root["metadata"]["annotations"], interners, pod); });
  read_or_warn("the pod's status", pod, [&] { read_status(root, interners, pod); });
  if (pod.finished() && pod.admission_record) {
    read_or_warn("the pod's containers", pod,
                 [&] { pod.extras.edit().ended = std::max(pod.scheduled, read_end(root["status"])); });
  }
  read_or_block("the pod's resources", pod, [&] {
    std::string problem;
    pod.size = interners.shapes.share(requested_resources(read_pod_size(root, problem), interners.types, problem));
    throw_if_problem(problem);
  });
  pod.constraints = interners.constraints.share(read_constraints(root, pod));
  read_or_block("the pod's resource claims", pod, [&] {
    if (auto uses = read_device_uses(root, pod)) pod.extras.edit().device_uses = std::move(uses);
  });
  read_or_warn("the pod's owners", pod, [&] { read_owners(root["metadata"], pod); });
  return pod;
}

}  // namespace troupe::kube
