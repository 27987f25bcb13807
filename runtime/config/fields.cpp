#include "runtime/config/fields.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/yaml_scalar.hpp"

namespace troupe::config {
namespace {

using Kind = YamlNode::Kind;

std::string_view kind_name(Kind kind) {
  if (kind == Kind::List) return "a list";
  if (kind == Kind::Map) return "a map";
  return kind == Kind::Scalar ? "text" : "nothing";
}

}  // namespace

std::string describe_value(const YamlNode& node) {
  if (node.kind != Kind::Scalar) return std::string(kind_name(node.kind));
  return (node.is_string ? "the quoted text " : "") + excerpt(node.text);
}

Fields::Fields(const YamlNode& node, std::string_view subject, std::initializer_list<std::string_view> keys,
               Reporter report)
    : node_(node), report_(report) {
  expect(node, Kind::Map, subject);
  const auto is_known = [&](std::string_view key) { return std::find(keys.begin(), keys.end(), key) != keys.end(); };
  for (const auto& [key, value] : node.entries) {
    if (is_known(key->text)) continue;
    const std::string lowered = lower_case(key->text);
    report_(key->line, fmt::format("unknown key {} in {}; {}", excerpt(key->text), subject,
                                   is_known(lowered) ? "write it in lower case: " + lowered
                                                     : fmt::format("it takes {}", fmt::join(keys, ", "))));
  }
}

bool Fields::expect(const YamlNode& value, Kind kind, std::string_view subject) const {
  if (value.kind != kind && !value.is_null()) {
    report_(value.line, fmt::format("{} must be {}, not {}", subject, kind_name(kind), describe_value(value)));
  }
  return value.kind == kind;
}

int Fields::line(std::string_view key) const {
  for (const YamlNode::Entry& entry : node_.entries) {
    if (entry.key->text == key) return entry.key->line;
  }
  return node_.line;
}

std::string Fields::text(std::string_view key) const {
  const YamlNode& value = node_[key];
  return expect(value, Kind::Scalar, key) ? value.text : std::string();
}

std::optional<bool> Fields::boolean(std::string_view key) const {
  const YamlNode& value = node_[key];
  if (value.is_null()) return std::nullopt;
  const auto result = value.is_string ? std::nullopt : parse_boolean(value.text);
  if (!result) report_(value.line, fmt::format("{} must be true or false, not {}", key, describe_value(value)));
  return result;
}

std::optional<std::uint64_t> Fields::count(std::string_view key) const {
  const YamlNode& value = node_[key];
  if (value.is_null()) return 0;
  const auto result = value.is_string ? std::nullopt : parse_whole_number(value.text);
  if (!result)
    report_(value.line, fmt::format("{} must be a whole number from 0 up, not {}", key, describe_value(value)));
  return result;
}

std::vector<const YamlNode*> Fields::list(std::string_view key) const {
  const YamlNode& value = node_[key];
  expect(value, Kind::List, key);
  std::vector<const YamlNode*> items = value.items;
  std::erase_if(items, [](const YamlNode* item) { return item->is_null(); });
  return items;
}

std::vector<std::string> Fields::texts(std::string_view key) const {
  const std::string subject = fmt::format("an entry of {}", key);
  std::vector<std::string> result;
  for (const YamlNode* item : list(key)) {
    if (expect(*item, Kind::Scalar, subject)) result.push_back(item->text);
  }
  return result;
}

std::vector<YamlNode::Entry> Fields::pairs(std::string_view key) const {
  const YamlNode& map = node_[key];
  expect(map, Kind::Map, key);
  std::vector<YamlNode::Entry> result;
  for (const YamlNode::Entry& entry : map.entries) {
    if (entry.value->kind == Kind::Scalar || entry.value->is_null()) {
      result.push_back(entry);
    } else {
      report_(entry.key->line, fmt::format("{} in {} must be a single value, not {}", excerpt(entry.key->text), key,
                                           describe_value(*entry.value)));
    }
  }
  return result;
}

}  // namespace troupe::config
