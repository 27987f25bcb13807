#pragma once

#include <optional>
#include <string>

#include "runtime/core/gateway.hpp"
#include "runtime/kubernetes/objects/settings.hpp"

namespace troupe::kube {

// The two ConfigMaps, and the configuration that they have put in force.
class ConfigMaps {
 public:
  explicit ConfigMaps(Gateway& gateway) : gateway_(gateway) {}

  void put(ConfigMap map);
  void remove(const std::string& name) { slot_of(name).reset(); }

  // Registers with the core. Throws if the configuration is invalid.
  const Settings& start();
  // After the start, brings a change into force, or logs why not.
  void reload();

 private:
  struct Maps {
    std::optional<ConfigMap> defaults;
    std::optional<ConfigMap> configs;

    bool operator==(const Maps&) const = default;
  };

  std::optional<ConfigMap>& slot_of(const std::string& name) {
    return name == defaults_map_name ? maps_.defaults : maps_.configs;
  }
  // Returns the cause of a refusal, or nothing.
  std::string apply();

  Gateway& gateway_;
  Maps maps_;
  Maps last_read_;
  std::optional<Settings> running_;
};

}  // namespace troupe::kube
