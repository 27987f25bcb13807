#include "runtime/what_if/manifest_reader.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/config/yaml_scalar.hpp"
#include "runtime/config/yaml_tree.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::what_if {
namespace {

using config::YamlNode;

nlohmann::json scalar_of(const YamlNode& node) {
  if (node.is_string) return node.text;
  if (const auto truth = config::parse_boolean(node.text)) return *truth;
  if (std::int64_t whole = 0; absl::SimpleAtoi(node.text, &whole)) return whole;
  if (const auto number = config::parse_number(node.text)) return *number;
  return node.text;
}

// The YamlTree bounds the depth.
nlohmann::json json_of(const YamlNode& node) {  // NOLINT(misc-no-recursion)
  if (node.kind == YamlNode::Kind::Scalar) return scalar_of(node);
  nlohmann::json value;
  if (node.kind == YamlNode::Kind::List) value = nlohmann::json::array();
  if (node.kind == YamlNode::Kind::Map) value = nlohmann::json::object();
  for (const YamlNode* item : node.items) value.push_back(json_of(*item));
  for (const auto& [key, member] : node.entries) {
    if (!member->is_null()) value[key->text] = json_of(*member);
  }
  return value;
}

// NOLINTNEXTLINE(misc-no-recursion)
void collect_objects(const std::vector<const YamlNode*>& nodes, std::vector<nlohmann::json>& objects) {
  for (const YamlNode* node : nodes) {
    const std::string& kind = (*node)["kind"].text;
    if (kind.empty())
      throw BadQuestion(fmt::format("line {}: this is no Kubernetes object, as it has no kind", node->line));
    if (kind.ends_with("List")) {
      collect_objects((*node)["items"].items, objects);
    } else {
      objects.push_back(json_of(*node));
    }
  }
}

}  // namespace

std::vector<nlohmann::json> objects_in(std::string_view manifest) {
  config::ErrorList errors;
  const config::YamlTree tree(manifest, errors);
  if (errors.count() > 0) throw BadQuestion(describe(errors.sorted()));
  std::vector<nlohmann::json> objects;
  collect_objects(tree.documents(), objects);
  if (objects.empty()) throw BadQuestion("it has no objects");
  return objects;
}

}  // namespace troupe::what_if
