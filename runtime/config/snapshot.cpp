#include "runtime/config/snapshot.hpp"

#include <algorithm>

#include "messages/names.hpp"
#include "messages/resource_type.hpp"
#include "runtime/config/checksum.hpp"
#include "runtime/config/flavors.hpp"
#include "runtime/config/quantity.hpp"

namespace troupe::config {
namespace {

Resources to_resources(const Quantities& quantities) {
  Resources resources;
  for (const auto& [type, quantity] : quantities) resources.set(intern_resource_type(type).value(), quantity.stored);
  return resources;
}

Quota to_quota(const WrittenQuota& quota) {
  return {.max = to_resources(quota.max),
          .guaranteed = to_resources(quota.guaranteed),
          .max_applications = quota.max_applications.value()};
}

QueueConfig to_queue(const WrittenQueue& written) {
  QueueConfig queue{.name = lower_case(written.name),
                    .leaf = !written.parent,
                    .quota = to_quota(written.quota),
                    .properties = written.properties,
                    .submit_acl = Acl::parse(written.submit_acl).value(),
                    .admin_acl = Acl::parse(written.admin_acl).value()};
  QueueTemplate child_template{to_quota(written.child_template.quota), written.child_template.properties};
  if (child_template.quota != Quota() || !child_template.properties.empty()) {
    queue.child_template = std::move(child_template);
  }
  for (const WrittenLimit& limit : written.limits) {
    queue.limits.push_back({limit.users, limit.groups, to_resources(limit.max_resources), limit.max_applications});
  }
  queue.children.reserve(written.children.size());
  for (const WrittenQueue& child : written.children) queue.children.push_back(to_queue(child));
  return queue;
}

bool names_anyone(const NameMatcher& matcher) { return matcher.pattern || !matcher.names.empty(); }

PlacementRule to_rule(const WrittenRule& written) {
  // A value is a queue path or a tag's name, and case matters in neither.
  PlacementRule rule{.kind = written.kind.value(), .value = lower_case(written.value), .create = written.create};
  const PlacementFilter& filter = written.filter;
  if (!filter.allow || names_anyone(filter.users) || names_anyone(filter.groups)) rule.filter = filter;
  if (written.parent) rule.parent = std::make_shared<const PlacementRule>(to_rule(*written.parent));
  return rule;
}

std::vector<Flavor> to_flavors(const WrittenPartition& partition) {
  const std::vector<std::string> counted = types_counted_by_flavor(partition);
  std::vector<Flavor> flavors;
  for (const WrittenFlavor& written : partition.flavors) {
    Flavor& flavor =
        flavors.emplace_back(Flavor{written.name, {written.node_selector.begin(), written.node_selector.end()}});
    for (const std::string& type : counted) {
      flavor.types.push_back(
          {intern_resource_type(type).value(), intern_resource_type(flavored_name(type, written.name)).value()});
    }
  }
  return flavors;
}

bool intern_types_of(const Document& document) {
  std::set<std::string, std::less<>> types = document.resource_types;
  for (const WrittenPartition& partition : document.partitions) {
    for (const std::string& type : types_counted_by_flavor(partition)) {
      types.insert(type);
      for (const WrittenFlavor& flavor : partition.flavors) types.insert(flavored_name(type, flavor.name));
    }
    if (types.size() > max_resource_types) return false;
  }
  for (const std::string& type : document.resource_types) {
    if (plain_name(type) == "cpu") types.insert(as_vcore(type));
  }
  return intern_resource_types({types.begin(), types.end()});
}

PartitionConfig to_partition(const WrittenPartition& written) {
  PartitionConfig partition{.name = written.name,
                            .root = to_queue(written.root),
                            .queue_preemption = written.queue_preemption.value_or(true),
                            .quota_preemption = written.quota_preemption.value_or(false),
                            .flavors = to_flavors(written)};
  for (const WrittenRule& rule : written.rules) partition.rules.push_back(to_rule(rule));
  if (partition.rules.empty()) partition.rules.push_back({.kind = PlacementRule::Kind::Provided});

  NodeOrder& order = partition.node_order;
  order.policy = written.node_policy;
  if (written.accelerators) {
    order.accelerators.emplace();
    for (const auto& [type, line] : written.accelerator_lines)
      order.accelerators->push_back(intern_resource_type(type).value());
  }
  if (!written.weights.empty()) order.weights.clear();
  for (const auto& [type, weight] : written.weights) order.weights[intern_resource_type(type).value()] = weight;
  return partition;
}

GroupResolver group_resolver_named(std::string_view type) {
  if (type == "ldap") return GroupResolver::Ldap;
  return type == "os" ? GroupResolver::Os : GroupResolver::None;
}

}  // namespace

std::shared_ptr<const Configuration> make_snapshot(const Document& document) {
  if (!intern_types_of(document)) return nullptr;
  Configuration configuration{.text = std::string(document.text), .checksum = checksum_of(document.text)};
  for (const WrittenPartition& partition : document.partitions)
    configuration.partitions.push_back(to_partition(partition));

  const auto chooser = std::find_if(document.partitions.begin(), document.partitions.end(),
                                    [](const WrittenPartition& partition) { return !partition.resolver.empty(); });
  if (chooser != document.partitions.end()) configuration.group_resolver = group_resolver_named(chooser->resolver);
  return std::make_shared<const Configuration>(std::move(configuration));
}

}  // namespace troupe::config
