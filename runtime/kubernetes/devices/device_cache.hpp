#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/kubernetes/devices/class_cache.hpp"
#include "runtime/kubernetes/devices/pool.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {

// The key of the change that stands for any change to the classes, or to whether the API can be read.
inline ObjectKey any_device_class() { return {Kind::DeviceClass, ""}; }

// The cache of the watched objects of `resource.k8s.io`. It notes changes as a ResourceClaim, as a DevicePool (to its
// devices or to what claims hold in it), or as any_device_class(). Lookups give null if there is no such object.
class DeviceCache {
 public:
  DeviceCache(ChangeLog& changes, ResourceTypeAllowance& allowance) : changes_(&changes), classes_(allowance) {}
  // For the copy of a Store.
  void attach_to(ChangeLog& changes, ResourceTypeAllowance& allowance) {
    changes_ = &changes;
    classes_.attach_to(allowance);
  }

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& ns, const std::string& name);
  void put_claim(ResourceClaim claim);
  void put_slice(ResourceSlice slice);
  // Each kind counts as readable until it is known not to be.
  void set_readable(Kind kind, bool is_readable);
  // Only Kubernetes 1.34 takes devices from a pool that lacks slices.
  void set_minor_version(int minor);

  // Without all of the classes, slices and claims, nobody can tell which devices are free.
  bool is_readable() const { return unreadable_.empty(); }
  ClassCache& classes() { return classes_; }
  Interner<ClaimSpec>& specs() { return specs_; }
  const ResourceClaim* claim(const std::string& key) const { return find_in(claims_, key); }
  const Table<ResourceClaim>& claims() const { return claims_; }
  // Valid until the cache changes.
  const Pool* pool(const std::string& key);
  std::vector<std::string> pool_keys() const;
  // Those with only this node's devices.
  std::vector<ResourceSlice> slices_on(const std::string& node) const;
  // The keys of the claims whose allocations list a device of the pool.
  const std::set<std::string>& claims_in(const std::string& pool) const;

 private:
  struct SlicedPool {
    std::map<std::string, ResourceSlice> slices;
    std::optional<Pool> built;  // when it is first asked for, as its slices come one by one
  };

  void remove_claim(const std::string& key);
  void remove_slice(const std::string& name);
  void put_rule(TaintRule rule);
  void remove_rule(const std::string& name);
  void note_class_change(const std::string& name);
  void rebuild_pools_under(const TaintRule& rule);
  std::vector<PoolTaint> taints_for(const ResourceSlice& slice);

  ChangeLog* changes_;
  ClassCache classes_;
  Interner<ClaimSpec> specs_;
  Table<ResourceClaim> claims_;
  Table<std::set<std::string>> claims_by_pool_;
  std::map<std::string, SlicedPool> pools_;
  Table<std::string> pool_by_slice_;
  std::map<std::string, TaintRule> rules_;
  std::set<Kind> unreadable_;
  bool allows_incomplete_ = false;
};

}  // namespace troupe::kube
