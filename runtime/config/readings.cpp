#include "runtime/config/readings.hpp"

#include "runtime/config/quantity.hpp"

namespace troupe::config {
namespace {

void rename_cpu(Quantities& quantities) {
  Quantities renamed;
  for (auto& [type, quantity] : quantities) renamed[quantity.is_vcore ? as_vcore(type) : type] = std::move(quantity);
  quantities = std::move(renamed);
}

void settle_max(Quantities& max) {
  rename_cpu(max);
  if (all_zero(max)) std::erase_if(max, [](const auto& entry) { return !lone_zero_forbids(entry.first); });
}

void settle_quota(WrittenQuota& quota) {
  settle_max(quota.max);
  rename_cpu(quota.guaranteed);
  if (all_zero(quota.guaranteed)) quota.guaranteed.clear();
}

// YuniKorn reads `cpu` as an ordinary resource type, which has no fractions.
void settle_as_yunikorn(Quantities& quantities) {
  constexpr std::int64_t per_core = 1000;
  if (const auto cpu = quantities.find("cpu"); cpu != quantities.end() && cpu->second.is_vcore) {
    if (cpu->second.stored % per_core == 0) {
      cpu->second.stored /= per_core;
    } else {
      quantities.erase(cpu);
    }
  }
  if (all_zero(quantities)) quantities.clear();
}

}  // namespace

WrittenQueue as_troupe_reads(WrittenQueue root) {
  settle_quota(root.quota);
  settle_quota(root.child_template.quota);
  for (WrittenLimit& limit : root.limits) settle_max(limit.max_resources);
  for (WrittenQueue& child : root.children) child = as_troupe_reads(std::move(child));
  return root;
}

WrittenQueue as_yunikorn_reads(WrittenQueue root) {
  settle_as_yunikorn(root.quota.max);
  settle_as_yunikorn(root.quota.guaranteed);
  root.child_template = {};
  for (WrittenLimit& limit : root.limits) settle_as_yunikorn(limit.max_resources);
  for (WrittenQueue& child : root.children) child = as_yunikorn_reads(std::move(child));
  return root;
}

}  // namespace troupe::config
