#include "runtime/kubernetes/volumes/pod_storage.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::kube {
namespace {

// The next four return the end of a sentence "the claim ..." that says why the pod cannot use it, or nothing.
std::string add_unbound(const Claim& claim, const StorageCache& storage_cache, PodStorage& storage) {
  const std::string& name = claim.terms.storage_class;
  const StorageClass* storage_class = storage_cache.storage_class(name);
  storage.sources.emplace_back(Kind::StorageClass, name);
  if (storage_class == nullptr && !name.empty() && claim.names_no_volume) {
    return fmt::format("is not bound, and its StorageClass {} is not known", excerpt(name));
  }
  if (storage_class == nullptr || !storage_class->waits_for_first_consumer || !claim.names_no_volume)
    return "is not bound yet";
  storage.unbound_claims.push_back(&claim);
  if (!storage_class->provisioner.empty()) {
    storage.constraints.attachments.push_back({storage_class->driver, "claim " + claim.key()});
  }
  return "";
}

std::string add_bound(const Claim& claim, const StorageCache& storage_cache, PodStorage& storage) {
  const Volume* volume = storage_cache.volume(claim.volume);
  storage.sources.emplace_back(Kind::Volume, claim.volume);
  if (volume == nullptr) return fmt::format("is bound to the volume {}, which does not exist", excerpt(claim.volume));
  storage.volumes.push_back(volume);
  storage.constraints.choices.insert(storage.constraints.choices.end(), volume->choices.begin(), volume->choices.end());
  if (!volume->attachment.driver.empty()) storage.constraints.attachments.push_back(volume->attachment);
  return volume->problem.empty() ? "" : "is bound to a malformed volume. " + volume->problem;
}

std::string claim_problem(const Pod& pod, const ClaimUse& use, const Claim* claim) {
  if (claim == nullptr) return "does not exist";
  if (claim->terminating) return "is being deleted";
  if (use.ephemeral && claim->controller != pod.uid) return "was not created for this pod";
  return claim->lost ? "has lost its volume" : "";
}

std::string add_claim(const Claim& claim, const StorageCache& storage_cache, PodStorage& storage) {
  const std::vector<std::string>& modes = claim.terms.access_modes;
  if (std::binary_search(modes.begin(), modes.end(), "ReadWriteOncePod"))
    storage.constraints.exclusive_claims.push_back(claim.name);
  return claim.volume.empty() ? add_unbound(claim, storage_cache, storage) : add_bound(claim, storage_cache, storage);
}

}  // namespace

PodStorage storage_of(const Pod& pod, const StorageCache& storage_cache) {
  PodStorage storage;
  storage.constraints.attachments = pod.extras->inline_attachments;
  std::set<const Claim*> seen;
  for (const ClaimUse& use : pod.extras->claims) {
    const Claim* claim =
        storage_cache.claim(storage.sources.emplace_back(Kind::Claim, key_in(pod.ns, use.name)).second);
    const std::string own = claim_problem(pod, use, claim);
    // A running pod keeps its volume, whatever has become of the claim.
    const std::string other =
        claim != nullptr && seen.insert(claim).second ? add_claim(*claim, storage_cache, storage) : "";
    if (own.empty() && other.empty()) continue;
    const bool is_unseen = own.empty() && !claim->volume.empty() && storage_cache.volume(claim->volume) == nullptr;
    if (!storage.blocked_reason.empty() && !storage.lacks_only_a_volume) continue;
    storage.blocked_reason =
        fmt::format("The PersistentVolumeClaim {} {}", excerpt(use.name), own.empty() ? other : own);
    storage.lacks_only_a_volume = is_unseen;
  }
  std::sort(storage.unbound_claims.begin(), storage.unbound_claims.end(), [](const Claim* left, const Claim* right) {
    return std::tie(left->terms.bytes, left->name) < std::tie(right->terms.bytes, right->name);
  });
  return storage;
}

}  // namespace troupe::kube
