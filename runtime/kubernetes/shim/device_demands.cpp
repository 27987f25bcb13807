#include "runtime/kubernetes/shim/device_demands.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

bool names_class(const ClaimSpec& spec, const std::string& name) {
  return std::ranges::any_of(spec.requests, [&](const auto& options) { return options.front().device_class == name; });
}

bool differ_in_claims(const DeviceDemand& left, const DeviceDemand& right) {
  return left.needs != right.needs || left.uids != right.uids;
}

// Whether a scheduler has allocated the claim for this pod alone, and one of its devices has gone since.
bool has_lost_a_device(const ResourceClaim& claim, const Pod& pod, DeviceCache& cache) {
  if (!claim.allocation || !claim.has_finalizer() || claim.consumers.size() != 1 || !claim.is_reserved_for(pod.uid))
    return false;
  return std::ranges::any_of(claim.allocation->devices, [&](const DevicePick& each) {
    const Pool* pool = cache.pool(each.pool);
    return pool == nullptr || pool->device(each.hold.device) == nullptr;
  });
}

// The nodes on which a waiting pod can use the claim. With none, the pod gives the claim's devices up.
void add_reach(const ResourceClaim& claim, const Pod& pod, DeviceCache& cache, DeviceDemand& demand) {
  if (claim.allocation && claim.allocation->reach) demand.reach.push_back(*claim.allocation->reach);
  if (has_lost_a_device(claim, pod, cache)) demand.reach.emplace_back();
}

}  // namespace

bool DeviceDemands::refresh(const TrackedPodPtr& tracked, const PodClaims& claims,
                            std::vector<ObjectKey>& dependencies) {
  const Pod& pod = *tracked->pod;
  dependencies.insert(dependencies.end(), claims.sources.begin(), claims.sources.end());
  if (!pod.extras->device_uses) {
    forget(tracked);
    tracked->devices = nullptr;
    return false;
  }
  if (!tracked->devices) tracked->devices = std::make_unique<DeviceRecord>(DeviceRecord{.demand = {pod.size}});
  DeviceRecord& record = *tracked->devices;
  // The core counts its picks until then, and would count a claim that has been written a second time.
  if (tracked->life.is_preparing() && !tracked->bound()) {
    users_.update(tracked, record.used);
    return false;
  }
  record.extended_claim = claims.extended_claim;
  record.has_flaw = claims.is_flaw;

  const bool waits = tracked->node().empty();
  DeviceDemand demand{.needs = waits ? claims.needs : nullptr};
  DeviceClaims used;
  const auto use = [&](std::string key, std::string uid) {
    used.ids.push_back(std::move(key));
    demand.uids.push_back(std::move(uid));
  };
  if (demand.needs) {
    for (const ResourceClaim* claim : claims.unallocated) use(claim->key(), claim->uid);
    if (claims.needs_extended_claim) use(claims.extended_claim, "");
  }
  const std::size_t unallocated = used.ids.size();
  for (const ResourceClaim* claim : claims.allocated) use(claim->key(), claim->uid);
  users_.update(tracked, used.ids);

  Resources size = pod.placeholder ? placeholder_size_of(pod) : own_size_of(pod, claims, waits);
  for (std::size_t index = 0; index < unallocated; ++index) {
    if (users_.pays_for(*tracked, used.ids[index])) used.counted += least_count_of(demand.needs->claims[index]);
  }
  size += used.counted;
  for (const ResourceClaim* claim : claims.allocated) {
    if (users_.pays_for(*tracked, claim->key())) size += count_of(*claim, waits, dependencies);
    if (waits) add_reach(*claim, pod, cache_, demand);
  }
  demand.size = size == *pod.size ? pod.size : context_.store.interners().shapes.share(size);
  if (record.demand.claims && *record.demand.claims == used) {
    demand.claims = record.demand.claims;
  } else if (!used.ids.empty()) {
    demand.claims = std::make_shared<const DeviceClaims>(std::move(used));
  }
  const DeviceDemand before = std::exchange(record.demand, std::move(demand));
  return differ_in_claims(before, record.demand);
}

void DeviceDemands::forget(const TrackedPodPtr& tracked) {
  if (tracked->devices) users_.update(tracked, {});
}

Resources DeviceDemands::own_size_of(const Pod& pod, const PodClaims& claims, bool waits) const {
  const ResourceClaim* extended = cache_.claim(claims.extended_claim);
  const bool asks = waits && claims.needs && claims.needs_extended_claim;
  Resources size = *pod.size;
  if (!asks && (extended == nullptr || !extended->allocation)) return size;
  for (const Resources::Entry& entry : *pod.size) {
    const KnownClass* known = cache_.classes().behind(name_of(entry.type()));
    if (known != nullptr && (asks || names_class(*extended->spec, known->spec.name))) size -= Resources{entry};
  }
  return size;
}

// A placeholder gets no claim. It holds a number of devices of a class, under all the types that they count as.
Resources DeviceDemands::placeholder_size_of(const Pod& pod) const {
  Resources size = *pod.size;
  for (const Resources::Entry& entry : *pod.size) {
    std::string_view name = name_of(entry.type());
    if (name.starts_with(class_resource_prefix)) {
      name.remove_prefix(class_resource_prefix.size());
    } else if (name.ends_with(class_type_suffix)) {
      name.remove_suffix(class_type_suffix.size());
    } else {
      continue;
    }
    const KnownClass* known = cache_.classes().find(std::string(name));
    if (known == nullptr) continue;
    size -= Resources{entry};
    for (const ResourceType type : known->value.types) size += Resources{{type, entry.amount()}};
  }
  return size;
}

// A device that no slice lists is in no node's capacity, so it would keep a waiting pod from its claim's nodes.
Resources DeviceDemands::count_of(const ResourceClaim& claim, bool waits, std::vector<ObjectKey>& dependencies) const {
  Resources count;
  if (!claim.allocation) return count;
  for (const DevicePick& each : claim.allocation->devices) {
    const ClaimOption* option = claim.spec->find(each.option);
    if (option == nullptr || each.admin_access) continue;
    if (waits) {
      const Pool* pool = cache_.pool(dependencies.emplace_back(Kind::DevicePool, each.pool).second);
      if (pool == nullptr || pool->device(each.hold.device) == nullptr) continue;
    }
    count += cache_.classes().count_of(option->device_class);
  }
  return count;
}

Shape DeviceDemands::size_of(const TrackedPod& tracked) {
  return tracked.devices ? tracked.devices->demand.size : tracked.pod->size;
}

TraitsPtr DeviceDemands::with_devices(TraitsPtr traits, const TrackedPod& tracked) const {
  if (!tracked.devices || !tracked.devices->demand.claims) return traits;
  const DeviceDemand& demand = tracked.devices->demand;
  Interners& interners = context_.store.interners();
  Traits with = *traits;
  with.claims = demand.claims;
  if (demand.needs || !demand.reach.empty()) {
    Constraints rules = *with.constraints;
    rules.devices = demand.needs;
    rules.node.choices.insert(rules.node.choices.end(), demand.reach.begin(), demand.reach.end());
    with.constraints = interners.constraints.share(std::move(rules));
  }
  return interners.traits.share(std::move(with));
}

}  // namespace troupe::kube
