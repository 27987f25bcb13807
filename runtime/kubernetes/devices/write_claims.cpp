#include "runtime/kubernetes/devices/write_claims.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "messages/quantity.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/write.hpp"

namespace troupe::kube {
namespace {

std::string claims_path(const std::string& ns) {
  return fmt::format("/apis/resource.k8s.io/v1/namespaces/{}/resourceclaims", url_escaped(ns));
}

std::string claim_path(const ResourceClaim& claim) { return claims_path(claim.ns) + '/' + url_escaped(claim.name); }

Call patch_claim(const ResourceClaim& claim, std::string_view subresource, Json patch) {
  patch["metadata"]["resourceVersion"] = claim.version;
  return {Method::Patch, claim_path(claim) + std::string(subresource), std::string(merge_patch_type), json_text(patch)};
}

Json consumers_json(const std::vector<Consumer>& consumers) {
  Json list;
  for (const Consumer& each : consumers) {
    Json& entry = list.emplace_back(Json{{"resource", each.resource}, {"name", each.name}, {"uid", each.uid}});
    if (!each.api_group.empty()) entry["apiGroup"] = each.api_group;
  }
  return list;
}

// The API server keeps a quantity's kind of suffix, and picks the largest of that kind.
std::string quantity_text(Nanos nanos) {
  constexpr Nanos kibi = 1024;
  if (nanos % nanos_per_unit != 0) return fmt::format("{}n", nanos);
  const Nanos units = nanos / nanos_per_unit;
  const bool is_binary = units % (kibi * kibi) == 0 || (units % kibi == 0 && units % 1000 != 0);
  return is_binary ? fmt::format("{}Ki", units / kibi) : fmt::format("{}", units);
}

std::string random_uuid(std::mt19937_64& random) {
  const std::string digits = fmt::format("{:016x}{:016x}", random(), random());
  return fmt::format("{}-{}-4{}-8{}-{}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(13, 3),
                     digits.substr(17, 3), digits.substr(20));
}

Json result_json(const DevicePick& pick, const ClaimOption& option, const Pool& pool, std::mt19937_64& random) {
  Json result{{"request", pick.option}, {"driver", pool.driver()}, {"pool", pool.name()}, {"device", pick.hold.device}};
  if (pick.admin_access) result["adminAccess"] = true;
  // The controller manager evicts a pod for a later taint unless the result itself tolerates it.
  if (!option.tolerations.empty()) result["tolerations"] = Json::parse(option.tolerations);
  if (pick.hold.share) {
    result["shareID"] = random_uuid(random);
    for (const auto& [name, amount] : *pick.hold.share) result["consumedCapacity"][name] = quantity_text(amount);
  }
  const DeviceBinding& binding = *pool.binding(pick.hold.device);
  if (!binding.conditions.empty()) result["bindingConditions"] = binding.conditions;
  if (!binding.failure_conditions.empty()) result["bindingFailureConditions"] = binding.failure_conditions;
  return result;
}

Json config_json(const ResourceClaim& claim, std::span<const DevicePick> picks, const ClassCache& classes) {
  std::vector<std::string> class_names;  // in the order of their first use
  std::map<std::string, std::vector<std::string>> requests_by_class;
  for (const DevicePick& pick : picks) {
    const std::string& name = claim.spec->find(pick.option)->device_class;
    std::vector<std::string>& requests = requests_by_class[name];
    if (requests.empty()) class_names.push_back(name);
    if (std::ranges::count(requests, pick.option) == 0) requests.push_back(pick.option);
  }
  Json list;
  const auto add = [&](const char* source, const std::vector<std::string>& requests, const std::string& opaque) {
    Json& entry = list.emplace_back(Json{{"source", source}, {"opaque", Json::parse(opaque)}});
    if (!requests.empty()) entry["requests"] = requests;
  };
  for (const std::string& name : class_names) {
    for (const std::string& opaque : classes.find(name)->spec.config) add("FromClass", requests_by_class[name], opaque);
  }
  const auto is_chosen = [&](const std::string& request) {
    return request.find('/') == std::string::npos || std::ranges::count(picks, request, &DevicePick::option) > 0;
  };
  for (const ClaimConfig& each : claim.config) {
    if (each.requests.empty() || std::ranges::any_of(each.requests, is_chosen))
      add("FromClaim", each.requests, each.opaque);
  }
  return list;
}

// The one term that selects the nodes which reach all the devices. Null for all nodes.
Json node_term_json(const NewAllocation& allocation, DeviceCache& cache) {
  Json term;
  for (const DevicePick& pick : allocation.picks) {
    const DeviceBinding& binding = *cache.pool(pick.pool)->binding(pick.hold.device);
    if (binding.to_node) {
      const Json name{{"key", "metadata.name"}, {"operator", "In"}, {"values", Json::array({allocation.node})}};
      return {{"matchFields", Json::array({name})}};
    }
    if (binding.node_term.empty()) continue;
    const Json own = Json::parse(binding.node_term);
    for (const auto& list : own.items()) {
      Json& joined = term[list.key()];
      for (const Json& requirement : list.value()) {
        if (std::find(joined.begin(), joined.end(), requirement) == joined.end()) joined.push_back(requirement);
      }
    }
  }
  return term;
}

}  // namespace

Call set_claim_finalizer(const ResourceClaim& claim, bool present) {
  std::vector<std::string> finalizers = claim.finalizers;
  std::erase(finalizers, claim_finalizer);
  if (present) finalizers.emplace_back(claim_finalizer);
  return patch_claim(claim, "", {{"metadata", {{"finalizers", finalizers}}}});
}

Call set_consumers(const ResourceClaim& claim, const std::vector<Consumer>& consumers) {
  return patch_claim(claim, "/status", {{"status", {{"reservedFor", consumers_json(consumers)}}}});
}

Call clear_allocation(const ResourceClaim& claim) {
  return patch_claim(claim, "/status",
                     {{"status", {{"allocation", nullptr}, {"reservedFor", nullptr}, {"devices", nullptr}}}});
}

Call discard_claim(const ResourceClaim& claim) {
  if (claim.has_finalizer()) return set_claim_finalizer(claim, false);
  const Json body{
      {"apiVersion", "v1"}, {"kind", "DeleteOptions"}, {"preconditions", {{"resourceVersion", claim.version}}}};
  return {.method = Method::Delete, .path = claim_path(claim), .body = json_text(body)};
}

Call allocate_claim(const ResourceClaim& claim, const NewAllocation& allocation, DeviceCache& cache,
                    std::mt19937_64& random) {
  Json written{{"allocationTimestamp", rfc3339_text(allocation.time)}};
  for (const DevicePick& pick : allocation.picks) {
    written["devices"]["results"].push_back(
        result_json(pick, *claim.spec->find(pick.option), *cache.pool(pick.pool), random));
  }
  written["devices"]["config"] = config_json(claim, allocation.picks, cache.classes());
  if (Json term = node_term_json(allocation, cache); !term.is_null()) {
    written["nodeSelector"]["nodeSelectorTerms"].push_back(std::move(term));
  }
  return patch_claim(
      claim, "/status",
      {{"status", {{"allocation", std::move(written)}, {"reservedFor", consumers_json({allocation.consumer})}}}});
}

Call create_extended_claim(const Pod& pod, const std::vector<const ClaimOption*>& requests) {
  Json body{{"apiVersion", "resource.k8s.io/v1"}, {"kind", "ResourceClaim"}};
  Json& metadata = body["metadata"];
  metadata["name"] = extended_claim_name(pod);
  metadata["annotations"][std::string(extended_claim_annotation)] = "true";
  metadata["finalizers"].push_back(claim_finalizer);
  metadata["ownerReferences"].push_back({{"apiVersion", "v1"},
                                         {"kind", "Pod"},
                                         {"name", pod.name},
                                         {"uid", pod.uid},
                                         {"controller", true},
                                         {"blockOwnerDeletion", true}});
  for (const ClaimOption* each : requests) {
    const Json exactly{{"deviceClassName", each->device_class},
                       {"allocationMode", "ExactCount"},
                       {"count", each->option.count.value_or(1)}};
    body["spec"]["devices"]["requests"].push_back({{"name", each->option.name}, {"exactly", exactly}});
  }
  return {.method = Method::Post, .path = claims_path(pod.ns), .body = json_text(body)};
}

Call mark_extended_claim(const Pod& pod, const std::vector<RequestMapping>& mappings) {
  Json status;
  for (const RequestMapping& each : mappings) {
    status["requestMappings"].push_back(
        {{"containerName", each.container}, {"resourceName", each.resource}, {"requestName", each.request}});
  }
  if (!mappings.empty()) status["resourceClaimName"] = extended_claim_name(pod);
  return set_pod_status(pod, json_text({{"extendedResourceClaimStatus", status}}));
}

}  // namespace troupe::kube
