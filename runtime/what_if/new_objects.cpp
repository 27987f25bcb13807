#include "runtime/what_if/new_objects.hpp"

#include <simdjson.h>

#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/write.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::what_if {
namespace {

using kube::Json;

// A container that has a limit and no request asks for its limit.
void request_limits(Json& containers) {
  if (!containers.is_array()) return;
  for (Json& container : containers) {
    Json& resources = container["resources"];
    const Json limits = resources["limits"];
    for (const auto& limit : limits.items()) resources["requests"].emplace(limit.key(), limit.value());
  }
}

// Of several defaults, the lowest counts.
const kube::PriorityClass* default_class_in(const kube::Store& store) {
  const kube::PriorityClass* found = nullptr;
  for (const auto& [name, each] : store.priority_classes()) {
    if (each.is_default && (found == nullptr || each.value < found->value)) found = &each;
  }
  return found;
}

}  // namespace

kube::Pod as_read(const kube::Pod& pod, const kube::Store& store) {
  const kube::Pod* original = store.pod_groups().as_read(pod.uid);
  return original != nullptr ? *original : pod;
}

void NewObjects::apply_pod_defaults(Json& spec) const {
  request_limits(spec["containers"]);
  request_limits(spec["initContainers"]);
  spec.emplace("restartPolicy", "Always");
  const std::string name = spec.value("priorityClassName", "");
  const kube::PriorityClass* priority = name.empty() ? default_class_in(store_) : store_.priority_class(name);
  if (priority == nullptr && !name.empty()) throw BadQuestion("there is no PriorityClass " + excerpt(name));
  if (priority == nullptr) return;
  spec["priorityClassName"] = priority->name;
  spec["priority"] = priority->value;
  if (!priority->may_preempt) spec["preemptionPolicy"] = "Never";
}

std::string NewObjects::create(kube::Kind kind, Json object, const std::string& ns, Time now) {
  std::string uid = new_id();
  Json& metadata = object["metadata"];
  metadata["uid"] = metadata["resourceVersion"] = uid;
  metadata["namespace"] = ns;
  metadata["creationTimestamp"] = kube::rfc3339_text(now);
  metadata.erase("deletionTimestamp");
  if (kind == kube::Kind::Pod) apply_pod_defaults(object["spec"]);
  simdjson::dom::parser parser;
  store_.put(kind, parser.parse(kube::json_text(object)).value());
  return uid;
}

void NewObjects::provision(kube::Claim claim) {
  kube::StorageCache& cache = store_.storage_cache();
  kube::Volume volume{.name = new_id(), .terms = claim.terms, .claim = claim.key(), .claim_uid = claim.uid};
  if (const kube::StorageClass* storage_class = cache.storage_class(claim.terms.storage_class)) {
    volume.attachment = {storage_class->driver, volume.name};
  }
  claim.volume = claim.version = volume.name;
  cache.put(std::move(volume));
  cache.put(std::move(claim));
}

std::string NewObjects::replace(kube::Pod next, Time now) {
  next.uid = new_id();
  next.node = next.extras.edit().nominated_node = "";
  next.created = std::chrono::floor<std::chrono::seconds>(now);
  next.scheduled = {};
  next.not_scheduled = nullptr;
  next.extras.edit().eviction = nullptr;
  next.admission_record = nullptr;
  next.phase = kube::Phase::Pending;
  next.gang_mark = kube::GangMark::None;
  renew_claims(next);
  renew_devices(next);
  std::string uid = next.uid;
  store_.put_pod(std::move(next));
  return uid;
}

void NewObjects::renew_claims(kube::Pod& pod) {
  for (kube::ClaimUse& use : pod.extras.edit().claims) {
    const kube::Claim* old = store_.storage_cache().claim(kube::key_in(pod.ns, use.name));
    if (!use.ephemeral || old == nullptr) continue;
    use.name = new_id();
    provision({.ns = pod.ns, .name = use.name, .uid = use.name, .controller = pod.uid, .terms = old->terms});
  }
}

// A pod that runs no longer says which container asks for an extended resource, so the replacement has just one.
void NewObjects::renew_devices(kube::Pod& pod) {
  kube::DeviceCache& cache = store_.device_cache();
  kube::DeviceUses uses{.claims =
                            pod.extras->device_uses ? pod.extras->device_uses->claims : std::vector<kube::ClaimUse>()};
  for (kube::ClaimUse& use : uses.claims) {
    const kube::ResourceClaim* old = cache.claim(kube::key_in(pod.ns, use.name));
    if (!use.ephemeral || old == nullptr) continue;
    use.name = new_id();
    cache.put_claim({.ns = pod.ns,
                     .name = use.name,
                     .uid = use.name,
                     .version = use.name,
                     .controller = pod.uid,
                     .spec = old->spec,
                     .config = old->config});
  }
  for (const Resources::Entry& entry : *pod.size) {
    const std::string& resource = name_of(entry.type());
    if (cache.classes().behind(resource) == nullptr) continue;
    uses.extended.push_back(
        {.container = "main", .resource = resource, .type = entry.type(), .count = saturated(entry.amount())});
  }
  const bool has_any = !uses.claims.empty() || !uses.extended.empty();
  pod.extras.edit().device_uses = has_any ? std::make_shared<const kube::DeviceUses>(std::move(uses)) : nullptr;
}

}  // namespace troupe::what_if
