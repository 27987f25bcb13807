#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "messages/time.hpp"
#include "runtime/kubernetes/objects/cluster.hpp"

namespace troupe::kube {

inline constexpr std::string_view defaults_map_name = "yunikorn-defaults";
inline constexpr std::string_view configs_map_name = "yunikorn-configs";

struct PlaceholderSettings {
  std::string image = "registry.k8s.io/pause:3.7";
  // Zero leaves it to the image.
  std::int64_t run_as_user = 0;
  std::int64_t run_as_group = 0;
  std::int64_t fs_group = 0;
};

struct Settings {
  // These follow a reload.
  std::string queues;                        // YAML; empty for the built-in queues
  std::map<std::string, std::string> extra;  // for the core: every key that does not end in `.yaml`
  bool hot_refresh = true;                   // once off, it stays off

  // These need a restart.
  std::string cluster_id = "mycluster";
  std::string policy_group = "queues";
  bool gangs_disabled = false;
  bool unique_application_ids = false;
  PlaceholderSettings placeholder;
  Duration volume_bind_timeout = std::chrono::minutes(10);
  std::int64_t qps = 1000;
  std::int64_t burst = 1000;
};

struct LoadedSettings {
  Settings settings;                       // not to be used if there are errors
  std::vector<std::string> errors;         // each names its key; the queue YAML is not looked into
  std::vector<std::string> needs_restart;  // keys that changed, but keep their running values
};

// Either map may be null. `running` is null at the start, and on a reload the settings in force.
LoadedSettings read_settings(const ConfigMap* defaults, const ConfigMap* configs, const Settings* running);

}  // namespace troupe::kube
