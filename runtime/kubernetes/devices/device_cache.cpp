#include "runtime/kubernetes/devices/device_cache.hpp"

#include "runtime/kubernetes/devices/read_devices.hpp"

namespace troupe::kube {
namespace {

bool covers_pool_of(const TaintRule& rule, const ResourceSlice& slice) {
  return (rule.driver.empty() || rule.driver == slice.driver) && (rule.pool.empty() || rule.pool == slice.pool);
}

}  // namespace

void DeviceCache::put(Kind kind, const simdjson::dom::element& object) {
  const Field root("object", object);
  if (kind == Kind::ResourceClaim) {
    put_claim(read_resource_claim(root, specs_));
  } else if (kind == Kind::ResourceSlice) {
    put_slice(read_resource_slice(root));
  } else if (kind == Kind::DeviceTaintRule) {
    put_rule(read_taint_rule(root));
  } else if (const ClassSpec spec = read_device_class(root); classes_.put(spec)) {
    note_class_change(spec.name);
  }
}

void DeviceCache::remove(Kind kind, const std::string& ns, const std::string& name) {
  if (kind == Kind::ResourceClaim) {
    remove_claim(key_in(ns, name));
  } else if (kind == Kind::ResourceSlice) {
    remove_slice(name);
  } else if (kind == Kind::DeviceTaintRule) {
    remove_rule(name);
  } else if (classes_.remove(name)) {
    note_class_change(name);
  }
}

void DeviceCache::set_readable(Kind kind, bool is_readable) {
  const bool has_changed = is_readable ? unreadable_.erase(kind) > 0 : unreadable_.insert(kind).second;
  if (has_changed) note_class_change("");
}

void DeviceCache::set_minor_version(int minor) {
  if (std::exchange(allows_incomplete_, minor == 34) != allows_incomplete_) rebuild_pools_under({});
}

void DeviceCache::note_class_change(const std::string& name) {
  changes_->note(Kind::DeviceClass, any_device_class().second);
  for (const auto& [rule_name, rule] : rules_) {
    if (!name.empty() && rule.device_class == name) rebuild_pools_under(rule);
  }
}

void DeviceCache::put_claim(ResourceClaim claim) {
  const std::string key = claim.key();
  remove_claim(key);
  if (claim.allocation) {
    for (const DevicePick& each : claim.allocation->devices) {
      if (claims_by_pool_[each.pool].insert(key).second) changes_->note(Kind::DevicePool, each.pool);
    }
  }
  claims_.emplace(key, std::move(claim));
}

void DeviceCache::remove_claim(const std::string& key) {
  changes_->note(Kind::ResourceClaim, key);
  const auto removed = claims_.extract(key);
  if (!removed) return;
  const std::optional<ClaimAllocation>& allocation = removed.mapped().allocation;
  if (!allocation) return;
  for (const DevicePick& each : allocation->devices) {
    std::set<std::string>& claims = claims_by_pool_[each.pool];
    if (claims.erase(key) > 0) changes_->note(Kind::DevicePool, each.pool);
    if (claims.empty()) claims_by_pool_.erase(each.pool);
  }
}

void DeviceCache::put_slice(ResourceSlice slice) {
  const std::string name = slice.name;
  remove_slice(name);
  const std::string& key = pool_by_slice_[name] = pool_key(slice.driver, slice.pool);
  SlicedPool& pool = pools_[key];
  pool.slices.emplace(name, std::move(slice));
  pool.built.reset();
  changes_->note(Kind::DevicePool, key);
}

void DeviceCache::remove_slice(const std::string& name) {
  const auto removed = pool_by_slice_.extract(name);
  if (!removed) return;
  const std::string& key = removed.mapped();
  SlicedPool& pool = pools_.at(key);
  pool.slices.erase(name);
  pool.built.reset();
  if (pool.slices.empty()) pools_.erase(key);
  changes_->note(Kind::DevicePool, key);
}

void DeviceCache::put_rule(TaintRule rule) {
  const std::string name = rule.name;
  if (const TaintRule* before = find_in(rules_, name); before != nullptr && *before == rule) return;
  remove_rule(name);
  if (rule.taint) rebuild_pools_under(rules_[name] = std::move(rule));
}

void DeviceCache::remove_rule(const std::string& name) {
  if (const auto removed = rules_.extract(name)) rebuild_pools_under(removed.mapped());
}

void DeviceCache::rebuild_pools_under(const TaintRule& rule) {
  for (auto& [key, pool] : pools_) {
    if (!covers_pool_of(rule, pool.slices.begin()->second)) continue;
    pool.built.reset();
    changes_->note(Kind::DevicePool, key);
  }
}

std::vector<PoolTaint> DeviceCache::taints_for(const ResourceSlice& slice) {
  std::vector<PoolTaint> taints;
  for (const auto& [name, rule] : rules_) {
    if (!rule.taint || !covers_pool_of(rule, slice)) continue;
    const KnownClass* known = classes_.find(rule.device_class);
    if (known != nullptr || rule.device_class.empty())
      taints.push_back({*rule.taint, rule.device, classes_.query_of(known, rule.selectors)});
  }
  return taints;
}

const Pool* DeviceCache::pool(const std::string& key) {
  const auto found = pools_.find(key);
  if (found == pools_.end()) return nullptr;
  auto& [slices, built] = found->second;
  return built ? &*built : &built.emplace(slices, taints_for(slices.begin()->second), allows_incomplete_);
}

std::vector<std::string> DeviceCache::pool_keys() const {
  std::vector<std::string> keys;
  keys.reserve(pools_.size());
  for (const auto& [key, pool] : pools_) keys.push_back(key);
  return keys;
}

std::vector<ResourceSlice> DeviceCache::slices_on(const std::string& node) const {
  std::vector<ResourceSlice> found;
  for (const auto& [key, pool] : pools_) {
    for (const auto& [name, slice] : pool.slices) {
      if (slice.node == node) found.push_back(slice);
    }
  }
  return found;
}

const std::set<std::string>& DeviceCache::claims_in(const std::string& pool) const {
  static const std::set<std::string> none;
  const auto* found = find_in(claims_by_pool_, pool);
  return found == nullptr ? none : *found;
}

}  // namespace troupe::kube
