#include "runtime/simulator/policy.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/load.hpp"
#include "runtime/simulator/workload.hpp"

namespace troupe::simulator {
namespace {

constexpr std::string_view built_in_queues = R"(partitions:
  - name: default
    placementrules:
      - {name: provided, create: true}
      - {name: tag, value: queue, create: true}
      - {name: tag, value: namespace, create: true}
    queues:
      - {name: root, submitacl: "*", queues: [{name: default}]}
)";

// The partition `default`, or else the first.
PartitionConfig partition_in(const LoadedConfig& loaded, const std::string& file) {
  if (!loaded.configuration) throw std::runtime_error(fmt::format("{}: {}", file, describe(loaded.errors)));
  const std::vector<PartitionConfig>& all = loaded.configuration->partitions;
  if (all.empty()) throw std::runtime_error(fmt::format("{}: there is no partition", file));
  const auto found =
      std::find_if(all.begin(), all.end(), [](const auto& each) { return each.name == default_partition; });
  return found == all.end() ? all.front() : *found;
}

using QueueVisitor = std::function<void(QueueConfig&, const std::string& path)>;

void visit_queues(QueueConfig& queue, const QueueVisitor& visit, const std::string& above = {}) {
  visit(queue, above + queue.name);
  for (QueueConfig& child : queue.children) visit_queues(child, visit, above + queue.name + '.');
}

void visit_properties(QueueConfig& root, const std::function<void(const Properties&)>& visit) {
  visit_queues(root, [&](const QueueConfig& queue, const std::string& /*path*/) {
    visit(queue.properties);
    if (queue.child_template) visit(queue.child_template->properties);
  });
}

void visit_amounts(QueueConfig& root, const std::function<void(Resources&)>& visit) {
  visit_queues(root, [&](QueueConfig& queue, const std::string& /*path*/) {
    for (Quota* quota : {&queue.quota, queue.child_template ? &queue.child_template->quota : nullptr}) {
      if (quota == nullptr) continue;
      visit(quota->max);
      visit(quota->guaranteed);
    }
    for (Limit& limit : queue.limits) visit(limit.max_resources);
  });
}

std::string short_name(const std::filesystem::path& file, const std::vector<std::string>& all) {
  const auto is_namesake = [&](const std::filesystem::path& other) { return other.filename() == file.filename(); };
  return std::count_if(all.begin(), all.end(), is_namesake) == 1 ? file.filename() : file;
}

Policy policy_of(std::string name, PartitionConfig partition, const Properties& defaults, const Resources& capacity) {
  Policy policy{.name = std::move(name)};
  partition.root.properties.insert(defaults.begin(), defaults.end());
  visit_properties(partition.root, [&](const Properties& each) {
    const QueuePolicy read = read_policy(each);
    policy.shares_fairly |= read.half_life > Duration();
    policy.backfills |= read.backfill;
    policy.limits_runtime |= read.runtime_rules() != RuntimeRules();
  });

  std::set<std::string> absent;
  visit_amounts(partition.root, [&](Resources& amounts) {
    for (const auto& each : Resources(amounts)) {
      const std::string& type = name_of(each.type());
      const ResourceType plain =
          partition.flavors.empty() ? each.type() : intern_resource_type(plain_name(type)).value();
      if (capacity[plain] == 0) absent.insert(excerpt(type));
      if (plain == gpu_type()) amounts.set(each.type(), each.amount() * whole_gpu);
    }
  });
  if (!absent.empty())
    policy.notes.push_back(fmt::format("The quotas name {}, which no node has.", fmt::join(absent, ", ")));

  std::vector<std::string> leaves;
  visit_queues(partition.root, [&](const QueueConfig& queue, const std::string& path) {
    if (queue.leaf) leaves.push_back(path);
  });
  // A job that names no queue needs no help to reach root.default, where the placement rules end by themselves.
  if (leaves.size() == 1 && leaves.front() != "root.default") policy.default_queue = leaves.front();
  policy.configuration = std::make_shared<const Configuration>(Configuration{.partitions = {std::move(partition)}});
  return policy;
}

}  // namespace

std::vector<Policy> load_policies(const std::vector<std::string>& files, Properties defaults,
                                  const Resources& capacity) {
  if (files.empty())
    return {
        policy_of("built-in", partition_in(load_config(built_in_queues, Platform::Unknown), {}), defaults, capacity)};
  std::vector<PartitionConfig> partitions;
  std::vector<std::vector<ConfigError>> warnings;
  for (const std::string& file : files) {
    // A workload's types are those of Kubernetes.
    const LoadedConfig loaded = load_config_file(file, Platform::Unknown);
    warnings.push_back(loaded.warnings);
    visit_properties(partitions.emplace_back(partition_in(loaded, file)).root, [&](const Properties& set) {
      for (const auto& [key, value] : set) defaults.erase(key);
    });
  }
  std::vector<Policy> policies;
  for (std::size_t index = 0; index < files.size(); ++index) {
    Policy& policy = policies.emplace_back(
        policy_of(short_name(files[index], files), std::move(partitions[index]), defaults, capacity));
    for (const ConfigError& warning : warnings[index]) policy.notes.push_back("Warning: " + describe({warning}));
    for (const auto& [key, value] : defaults)
      policy.notes.push_back(fmt::format("Added to the root queue: {}: {}.", key, value));
  }
  return policies;
}

Policy with_half_life(Policy policy, Duration half_life) {
  PartitionConfig partition = policy.partition();
  const std::string key(half_life_property);
  visit_queues(partition.root, [&](QueueConfig& queue, const std::string& /*path*/) {
    queue.properties.erase(key);
    if (queue.child_template) queue.child_template->properties.erase(key);
  });
  partition.root.properties[key] = format_duration(half_life);
  policy.shares_fairly = half_life > Duration();
  policy.name += policy.shares_fairly ? ", fair share" : ", no fair share";
  policy.configuration = std::make_shared<const Configuration>(Configuration{.partitions = {std::move(partition)}});
  return policy;
}

}  // namespace troupe::simulator
