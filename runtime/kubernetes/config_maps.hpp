#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/gateway.hpp"
#include "runtime/kubernetes/objects/settings.hpp"

namespace troupe::kube {

// The two ConfigMaps, either of which may be absent.
class MapPair {
 public:
  void put(ConfigMap map);
  void remove(const std::string& name) { slot_of(name).reset(); }
  // `running` is as for read_settings().
  LoadedSettings read(const Settings* running) const;

  bool operator==(const MapPair&) const = default;

 private:
  std::optional<ConfigMap>& slot_of(const std::string& name) {
    return name == defaults_map_name ? defaults_ : configs_;
  }

  std::optional<ConfigMap> defaults_;
  std::optional<ConfigMap> configs_;
};

// Why the scheduler would refuse these settings; all faults of the queues are one item. Leaves no trace.
std::vector<std::string> faults_of(const LoadedSettings& loaded);

// The ConfigMaps, and the configuration that they have put in force.
class ConfigMaps {
 public:
  explicit ConfigMaps(Gateway& gateway) : gateway_(gateway) {}

  MapPair& maps() { return maps_; }

  // Registers with the core. Throws if the configuration is invalid.
  const Settings& start();
  // After the start, brings a change into force, or logs why not.
  void reload();

 private:
  // Returns the cause of a refusal, or nothing.
  std::string apply();

  Gateway& gateway_;
  MapPair maps_;
  MapPair last_read_;
  std::optional<Settings> running_;
};

}  // namespace troupe::kube
