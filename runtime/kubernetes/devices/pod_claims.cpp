#include "runtime/kubernetes/devices/pod_claims.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/devices/extended_claim.hpp"

namespace troupe::kube {
namespace {

// The end of a sentence "the claim ..." that says why the pod cannot use it, or nothing.
std::string hindrance_in(const ResourceClaim* claim, const Pod& pod, bool must_own) {
  if (claim == nullptr) return "does not exist";
  if (claim->terminating) return "is being deleted";
  if (must_own && claim->controller != pod.uid) return "was not created for this pod";
  if (!claim->problem.empty()) return "is unusable. " + claim->problem;
  if (claim->consumers.size() < max_claim_consumers || claim->is_reserved_for(pod.uid)) return "";
  return fmt::format("is in use by {} pods, which is all that Kubernetes allows", max_claim_consumers);
}

void block_on(const std::string& name, const std::string& hindrance, PodClaims& claims) {
  if (!claims.blocked_reason.empty() || hindrance.empty()) return;
  claims.blocked_reason = fmt::format("The ResourceClaim {} {}", excerpt(name), hindrance);
}

void add_named_claims(const Pod& pod, bool waits, const DeviceCache& cache, PodClaims& claims) {
  const DeviceUses& uses = *pod.extras->device_uses;
  if (!cache.is_readable() && (!uses.claims.empty() || !uses.awaited.empty())) {
    claims.blocked_reason =
        "The pod has resourceClaims, but the cluster does not serve resource.k8s.io/v1, or Troupe may not read it";
  } else if (!uses.awaited.empty()) {
    block_on(uses.awaited, "has not been created from its template yet", claims);
    claims.awaits_template = true;
  }
  for (const ClaimUse& use : uses.claims) {
    const ResourceClaim* claim =
        cache.claim(claims.sources.emplace_back(Kind::ResourceClaim, key_in(pod.ns, use.name)).second);
    claims.awaits_template |= claim == nullptr && use.ephemeral && claims.blocked_reason.empty();
    block_on(use.name, hindrance_in(claim, pod, use.ephemeral), claims);
    if (claim == nullptr || (!claim->allocation && !waits)) continue;
    auto& list = claim->allocation ? claims.allocated : claims.unallocated;
    if (std::ranges::count(list, claim) == 0) list.push_back(claim);
  }
}

// Returns what the pod has yet to get through its extended claim. Null for nothing.
ClaimSpecPtr add_extended_claim(const Pod& pod, bool waits, DeviceCache& cache, PodClaims& claims) {
  const DeviceUses& uses = *pod.extras->device_uses;
  const bool may_create = waits && !pod.placeholder && !uses.extended.empty() && cache.is_readable();
  const std::string name = may_create ? extended_claim_name(pod) : uses.extended_claim;
  if (name.empty()) return nullptr;
  const std::string key = key_in(pod.ns, name);
  const ResourceClaim* claim = cache.claim(key);
  ExtendedPlan plan = may_create ? plan_extended_claim(uses, cache.classes()) : ExtendedPlan();
  if (may_create && claim == nullptr && plan.mappings.empty() && uses.extended_claim.empty()) return nullptr;
  claims.extended_claim = claims.sources.emplace_back(Kind::ResourceClaim, key).second;
  if (claim != nullptr) block_on(name, hindrance_in(claim, pod, true), claims);
  if (claim != nullptr && claim->allocation) {
    claims.allocated.push_back(claim);
    return nullptr;
  }
  return plan.mappings.empty() ? nullptr : cache.specs().share(std::move(plan.spec));
}

}  // namespace

PodClaims claims_of(const Pod& pod, DeviceCache& cache) {
  PodClaims claims;
  if (!pod.extras->device_uses) return claims;
  const bool waits = pod.ours() && pod.node.empty();
  claims.sources.push_back(any_device_class());
  add_named_claims(pod, waits, cache, claims);
  const ClaimSpecPtr extended = add_extended_claim(pod, waits, cache, claims);
  std::vector<ClaimSpecPtr> specs;
  specs.reserve(claims.unallocated.size() + 1);
  for (const ResourceClaim* claim : claims.unallocated) specs.push_back(claim->spec);
  if (extended) specs.push_back(extended);
  if (specs.empty() || !claims.blocked_reason.empty()) return claims;
  ClaimsNeeds found = cache.classes().needs_of(specs);
  claims.needs = std::move(found.needs);
  claims.needs_extended_claim = extended != nullptr;
  claims.blocked_reason = std::move(found.problem);
  claims.is_flaw = found.is_flaw;
  return claims;
}

}  // namespace troupe::kube
