#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/bounds.hpp"
#include "runtime/config/load.hpp"
#include "runtime/config/yaml_tree.hpp"
#include "runtime/file_text.hpp"

namespace troupe {
namespace {

using config::YamlNode;
using Nodes = std::vector<const YamlNode*>;

LoadedConfig refusal(int line, std::string cause) { return {.errors = {{.line = line, .cause = std::move(cause)}}}; }

// `kubectl get` wraps several objects in a list.
void collect_config_maps(const Nodes& objects, Nodes& found) {
  for (const YamlNode* object : objects) {
    const std::string& kind = (*object)["kind"].text;
    if (kind == "ConfigMap") found.push_back(object);
    if (kind.ends_with("List")) collect_config_maps((*object)["items"].items, found);
  }
}

// As in a cluster, the ConfigMap of defaults counts only for a key that no other one has.
Nodes holders_of(const Nodes& config_maps, const std::string& key) {
  Nodes holders;
  Nodes defaults;
  for (const YamlNode* map : config_maps) {
    if ((*map)["data"][key].is_null() && (*map)["binaryData"][key + ".gz"].is_null()) continue;
    ((*map)["metadata"]["name"].text == "yunikorn-defaults" ? defaults : holders).push_back(map);
  }
  return holders.empty() ? defaults : holders;
}

std::string queues_key(const Nodes& config_maps) {
  const std::string setting = "service.policyGroup";
  const Nodes holders = holders_of(config_maps, setting);
  return (holders.empty() ? "queues" : (*holders.front())["data"][setting].text) + ".yaml";
}

// Only a literal block (`|`) has the same lines in the file as in its value.
bool is_literal_block(const YamlNode& scalar, std::string_view file_text) {
  return config::line_of(file_text, scalar.line).find('|', scalar.column) == static_cast<std::size_t>(scalar.column);
}

LoadedConfig load_manifest(const Nodes& documents, std::string_view file_text) {
  Nodes config_maps;
  collect_config_maps(documents, config_maps);
  const std::string key = queues_key(config_maps);
  const Nodes holders = holders_of(config_maps, key);
  if (holders.empty())
    return refusal(0, fmt::format("the manifest has no ConfigMap with {} in its data", excerpt(key)));
  if (holders.size() > 1) {
    return refusal(holders[1]->line, fmt::format("a second ConfigMap has {}; keep only one in the file", excerpt(key)));
  }

  const YamlNode& queues = (*holders.front())["data"][key];
  if (queues.is_null()) {
    return refusal(holders.front()->line,
                   fmt::format("{} is compressed in binaryData; unpack it with base64 -d and gunzip", excerpt(key)));
  }
  if (queues.kind != YamlNode::Kind::Scalar) {
    return refusal(queues.line, fmt::format("{} must be text; write | after its colon", excerpt(key)));
  }
  LoadedConfig loaded = load_config(queues.text);
  const bool same_lines = is_literal_block(queues, file_text);
  for (ConfigError& error : loaded.errors) {
    if (error.line != 0) error.line = queues.line + (same_lines ? error.line : 0);
  }
  return loaded;
}

}  // namespace

LoadedConfig load_config_file(const std::filesystem::path& file) {
  const auto [text, error] = read_file_text(file, config::max_text_bytes);
  if (error) return refusal(0, fmt::format("cannot read {}: {}", excerpt(file.string()), error.message()));
  return load_config_file_text(text);
}

LoadedConfig load_config_file_text(std::string_view text) {
  config::ErrorList errors;
  const config::YamlTree tree(text, errors);
  const Nodes& documents = tree.documents();
  const bool is_manifest = std::any_of(documents.begin(), documents.end(),
                                       [](const YamlNode* document) { return !(*document)["kind"].is_null(); });
  if (!is_manifest) return load_config(text);
  if (errors.count() != 0) return {.errors = errors.sorted()};
  return load_manifest(documents, text);
}

}  // namespace troupe
