#include "runtime/kubernetes/config_maps.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/load.hpp"

namespace troupe::kube {
namespace {

template <class Value>
const Value* pointer_to(const std::optional<Value>& value) {
  return value ? &*value : nullptr;
}

std::string flaw_of_queues(const std::string& text) {
  const LoadedConfig loaded = load_config(text);
  if (!loaded.configuration) return troupe::describe(loaded.errors);
  const std::vector<PartitionConfig>& partitions = loaded.configuration->partitions;
  const auto is_default = [](const PartitionConfig& partition) { return partition.name == default_partition; };
  if (std::any_of(partitions.begin(), partitions.end(), is_default)) return "";
  return "there is no partition named default, which is the one that pods go to";
}

}  // namespace

void ConfigMaps::put(ConfigMap map) {
  std::optional<ConfigMap>& slot = slot_of(map.name);
  slot = std::move(map);
}

const Settings& ConfigMaps::start() {
  if (const std::string refusal = apply(); !refusal.empty()) {
    throw std::runtime_error("the configuration is invalid: " + refusal);
  }
  return *running_;
}

void ConfigMaps::reload() {
  if (!running_ || !running_->hot_refresh || maps_ == last_read_) return;
  if (const std::string refusal = apply(); !refusal.empty()) {
    log(Logger::Config, LogLevel::Error,
        "the ConfigMaps are refused, and the running configuration stays in force: " + refusal);
  }
}

std::string ConfigMaps::apply() {
  last_read_ = maps_;
  LoadedSettings loaded = read_settings(pointer_to(maps_.defaults), pointer_to(maps_.configs), pointer_to(running_));
  if (!loaded.errors.empty()) return fmt::to_string(fmt::join(loaded.errors, "; "));
  const Settings& next = loaded.settings;
  if (const std::string flaw = flaw_of_queues(next.queues); !flaw.empty()) return next.policy_group + ".yaml: " + flaw;
  const std::optional<Refusal> refusal =
      running_ ? gateway_.reconfigure(next.cluster_id, next.queues, next.extra)
               : gateway_.register_shim(next.cluster_id, next.queues, next.extra, {{"buildVersion", TROUPE_VERSION}});
  if (refusal) return refusal->reason;
  for (const std::string& key : loaded.needs_restart) {
    log(Logger::Config, LogLevel::Warning, key + " has changed, but keeps its value until a restart");
  }
  running_ = std::move(loaded.settings);
  return "";
}

}  // namespace troupe::kube
