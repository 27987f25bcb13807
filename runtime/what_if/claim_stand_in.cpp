#include "runtime/what_if/claim_stand_in.hpp"

#include <vector>

#include "runtime/kubernetes/devices/read_devices.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::what_if {

void provision_claim(const std::string& key, NewObjects& objects) {
  objects.provision(*objects.store().storage_cache().claim(key));
}

// The shim has already noted the claim on the volume.
void bind_volume(const std::string& name, NewObjects& objects) {
  kube::StorageCache& cache = objects.store().storage_cache();
  kube::Claim claim = *cache.claim(cache.volume(name)->claim);
  claim.volume = name;
  cache.put(std::move(claim));
}

void write_resource_claim(const kube::Call& call, const std::string& ns, const std::string& name, NewObjects& objects,
                          Time now) {
  kube::DeviceCache& cache = objects.store().device_cache();
  kube::Json body = kube::Json::parse(call.body);
  if (name.empty()) {
    objects.create(kube::Kind::ResourceClaim, std::move(body), ns, now);
    return;
  }
  const kube::ResourceClaim* stored = cache.claim(kube::key_in(ns, name));
  if (stored == nullptr || call.method == kube::Method::Delete) {
    cache.remove(kube::Kind::ResourceClaim, ns, name);
    return;
  }
  // Each patch replaces whole fields, so it is read like a claim, and those that it has are taken over.
  body["metadata"]["name"] = name;
  body["metadata"]["namespace"] = ns;
  simdjson::dom::parser parser;
  const kube::Field patch("patch", parser.parse(kube::json_text(body)).value());
  kube::ResourceClaim written = kube::read_resource_claim(patch, cache.specs());
  if (written.allocation) written.allocation->awaited_condition.clear();
  kube::ResourceClaim claim = *stored;
  if (body["metadata"].contains("finalizers")) claim.finalizers = std::move(written.finalizers);
  if (body["status"].contains("reservedFor")) claim.consumers = std::move(written.consumers);
  if (body["status"].contains("allocation")) claim.allocation = std::move(written.allocation);
  claim.version = objects.new_id();
  cache.put_claim(std::move(claim));
}

void release_resource_claims(const kube::Pod& gone, NewObjects& objects) {
  if (!gone.extras->device_uses) return;
  kube::DeviceCache& cache = objects.store().device_cache();
  std::vector<kube::ClaimUse> uses = gone.extras->device_uses->claims;
  uses.push_back({gone.extras->device_uses->extended_claim});
  for (const kube::ClaimUse& use : uses) {
    const kube::ResourceClaim* stored = cache.claim(kube::key_in(gone.ns, use.name));
    if (stored == nullptr || !stored->is_reserved_for(gone.uid)) continue;
    kube::ResourceClaim claim = *stored;
    std::erase_if(claim.consumers, [&](const kube::Consumer& each) { return each.uid == gone.uid; });
    if (claim.consumers.empty() && std::erase(claim.finalizers, kube::claim_finalizer) > 0) claim.allocation.reset();
    claim.version = objects.new_id();
    cache.put_claim(std::move(claim));
  }
}

}  // namespace troupe::what_if
