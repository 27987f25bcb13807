#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "messages/configuration.hpp"

namespace troupe {

struct ConfigError {
  int line = 0;       // from 1; 0 if it concerns no line
  std::string queue;  // full path; empty if it concerns no queue
  std::string cause;
};

// A configuration, or every error found in it.
struct LoadedConfig {
  std::shared_ptr<const Configuration> configuration;
  std::vector<ConfigError> errors;
};

// Queue YAML as a shim sends it. An empty text is the built-in configuration.
LoadedConfig load_config(std::string_view text);

// The errors that `load_config` would find. Leaves no trace: loading registers resource types for good.
// The partitions' names go to `partitions`, if that is given.
std::vector<ConfigError> validate_config(std::string_view text, std::vector<std::string>* partitions = nullptr);

// A file of queue YAML, or of a ConfigMap manifest that holds it. Lines count from the top of the file.
LoadedConfig load_config_file(const std::filesystem::path& file);
LoadedConfig load_config_file_text(std::string_view text);

// One error a line.
std::string describe(const std::vector<ConfigError>& errors);

}  // namespace troupe
