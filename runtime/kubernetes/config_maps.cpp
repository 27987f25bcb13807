#include "runtime/kubernetes/config_maps.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/load.hpp"
#include "runtime/wire/excess.hpp"

namespace troupe::kube {
namespace {

template <class Value>
const Value* pointer_to(const std::optional<Value>& value) {
  return value ? &*value : nullptr;
}

std::string flaw_of_queues(const std::string& text) {
  std::vector<std::string> partitions;
  if (const auto errors = validate_config(text, &partitions); !errors.empty()) return troupe::describe(errors);
  if (std::find(partitions.begin(), partitions.end(), default_partition) != partitions.end()) return "";
  return "there is no partition named default, which is the one that pods go to";
}

}  // namespace

void MapPair::put(ConfigMap map) {
  std::optional<ConfigMap>& slot = slot_of(map.name);
  slot = std::move(map);
}

LoadedSettings MapPair::read(const Settings* running) const {
  return read_settings(pointer_to(defaults_), pointer_to(configs_), running);
}

std::vector<std::string> faults_of(const LoadedSettings& loaded) {
  const Settings& settings = loaded.settings;
  std::vector<std::string> faults = loaded.errors;
  Excess excess;
  excess.identifier("service.clusterId", settings.cluster_id)
      .pairs("settings", settings.extra, limits::settings, limits::settings_bytes);
  if (excess) faults.push_back(excess.reason());
  if (const std::string flaw = flaw_of_queues(settings.queues); !flaw.empty()) {
    faults.push_back(settings.policy_group + ".yaml: " + flaw);
  }
  return faults;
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
  LoadedSettings loaded = maps_.read(pointer_to(running_));
  if (const auto faults = faults_of(loaded); !faults.empty()) return fmt::to_string(fmt::join(faults, "; "));
  const Settings& next = loaded.settings;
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
