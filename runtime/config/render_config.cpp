#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <yaml-cpp/emitter.h>

#include "messages/names.hpp"
#include "runtime/config/document.hpp"
#include "runtime/config/render.hpp"
#include "runtime/config/yaml_scalar.hpp"

namespace troupe::config {
namespace {

// One tree serves both formats. It has JSON's keys; YAML's are the same in lower case.
using Tree = nlohmann::ordered_json;

// The maps whose keys are the user's, and so keep their case.
constexpr auto free_maps = std::to_array<std::string_view>(
    {"Max", "Guaranteed", "MaxResources", "Properties", "ResourceWeights", "NodeSelector", "Extra"});

// An object without the fields that are not set.
Tree object_of(std::initializer_list<std::pair<const char*, Tree>> fields) {
  Tree object = Tree::object();
  for (const auto& [key, value] : fields) {
    const bool unset = value.is_null() || (value.is_array() && value.empty()) ||
                       (value.is_string() && value.get_ref<const std::string&>().empty());
    if (!unset) object[key] = value;
  }
  return object;
}

// Returns null for 0, false or an empty map, so that object_of() leaves the field out.
template <class Value>
Tree if_set(const Value& value) {
  return value == Value() ? Tree() : Tree(value);
}

Tree to_tree(const Quantities& quantities) {
  Tree amounts;
  for (const auto& [type, quantity] : quantities) amounts[type] = quantity.text;
  return amounts;
}

Tree to_tree(const WrittenQuota& quota) {
  return object_of({{"Guaranteed", to_tree(quota.guaranteed)}, {"Max", to_tree(quota.max)}});
}

Tree to_tree(const NameMatcher& matcher) {
  return matcher.pattern ? Tree::array({matcher.pattern->pattern()}) : Tree(matcher.names);
}

Tree to_tree(const WrittenLimit& limit) {
  return object_of({{"Limit", limit.description},
                    {"Users", limit.users},
                    {"Groups", limit.groups},
                    {"MaxResources", to_tree(limit.max_resources)},
                    {"MaxApplications", if_set(limit.max_applications)}});
}

Tree to_tree(const WrittenRule& rule) {
  return object_of({{"Name", rule.name},
                    {"Create", if_set(rule.create)},
                    {"Filter", object_of({{"Type", rule.filter_type},
                                          {"Users", to_tree(rule.filter.users)},
                                          {"Groups", to_tree(rule.filter.groups)}})},
                    {"Parent", rule.parent ? to_tree(*rule.parent) : Tree()},
                    {"Value", rule.value}});
}

Tree to_tree(const WrittenFlavor& flavor) {
  return object_of({{"Name", flavor.name}, {"NodeSelector", if_set(flavor.node_selector)}});
}

Tree to_tree(const WrittenTemplate& child) {
  return object_of({{"MaxApplications", if_set(child.quota.max_applications.value_or(0))},
                    {"Properties", if_set(child.properties)},
                    {"Resources", to_tree(child.quota)}});
}

template <class Item>
void add_list(Tree& object, const char* key, const std::vector<Item>& items);

Tree to_tree(const WrittenQueue& queue) {
  Tree tree = object_of({{"Name", queue.name},
                         {"Parent", if_set(queue.parent)},
                         {"Resources", to_tree(queue.quota)},
                         {"MaxApplications", if_set(queue.quota.max_applications.value_or(0))},
                         {"Properties", if_set(queue.properties)},
                         {"AdminACL", queue.admin_acl},
                         {"SubmitACL", queue.submit_acl},
                         {"ChildTemplate", to_tree(queue.child_template)}});
  add_list(tree, "Limits", queue.limits);
  add_list(tree, "Queues", queue.children);
  return tree;
}

Tree to_tree(const WrittenPartition& partition) {
  const auto if_given = [](std::optional<bool> flag) { return flag ? Tree(*flag) : Tree(); };
  Tree tree{{"Name", partition.name}};
  tree["Queues"].push_back(to_tree(partition.root));
  add_list(tree, "PlacementRules", partition.rules);
  add_list(tree, "Limits", partition.limits);
  add_list(tree, "Flavors", partition.flavors);
  tree["Preemption"] = object_of({{"Enabled", if_given(partition.queue_preemption)},
                                  {"QuotaPreemptionEnabled", if_given(partition.quota_preemption)}});
  tree["NodeSortPolicy"] =
      object_of({{"Type", partition.node_sort_policy}, {"ResourceWeights", if_set(partition.weights)}});
  if (partition.accelerators) tree["Accelerators"] = *partition.accelerators;
  tree["UserGroupResolver"] = object_of({{"type", partition.resolver}});
  return tree;
}

template <class Item>
void add_list(Tree& object, const char* key, const std::vector<Item>& items) {
  for (const Item& item : items) object[key].push_back(to_tree(item));
}

Tree to_tree(const Configuration& configuration, const std::map<std::string, std::string>& extra) {
  ErrorList none;  // the text has been loaded before, and this platform reads all that another does
  Tree tree{{"Partitions", Tree::array()}};
  add_list(tree, "Partitions", read_document(configuration.text, Platform::Unknown, none).partitions);
  tree["Checksum"] = configuration.checksum;
  if (!extra.empty()) tree["Extra"] = extra;
  // YuniKorn's clients expect these two fields. Troupe has no deadlock detection, because actors take no locks.
  tree["DeadlockDetectionEnabled"] = false;
  tree["DeadlockTimeoutSeconds"] = 60;
  return tree;
}

// The emitter quotes what would break the syntax, but not what would read back as another type.
void emit_text(YAML::Emitter& out, const std::string& text) {
  const bool has_line_break = text.find_first_of("\r\n") != std::string::npos;
  if (parse_number(text) || parse_boolean(text) || text == "<<" || has_line_break) out << YAML::DoubleQuoted;
  out << text;
}

// Only a flavor's selector is spelt as in a pod.
std::string yaml_key(const std::string& key) { return key == "NodeSelector" ? "nodeSelector" : lower_case(key); }

bool is_blank(const Tree& tree) { return tree.is_object() && std::all_of(tree.begin(), tree.end(), is_blank); }

void emit(YAML::Emitter& out, const Tree& tree, bool free_keys = false) {
  if (tree.is_object()) {
    out << YAML::BeginMap;
    for (const auto& [key, value] : tree.get_ref<const Tree::object_t&>()) {
      if (is_blank(value)) continue;
      emit_text(out, free_keys ? key : yaml_key(key));
      emit(out, value, std::find(free_maps.begin(), free_maps.end(), key) != free_maps.end());
    }
    out << YAML::EndMap;
  } else if (tree.is_array()) {
    out << YAML::BeginSeq;
    for (const Tree& item : tree) emit(out, item);
    out << YAML::EndSeq;
  } else if (tree.is_string()) {
    emit_text(out, tree.get_ref<const std::string&>());
  } else {
    out << tree.dump();
  }
}

}  // namespace
}  // namespace troupe::config

namespace troupe {

std::string config_as_yaml(const Configuration& configuration, const std::map<std::string, std::string>& extra) {
  YAML::Emitter out;
  config::emit(out, config::to_tree(configuration, extra));
  return std::string(out.c_str(), out.size()) + '\n';
}

std::string config_as_json(const Configuration& configuration, const std::map<std::string, std::string>& extra) {
  return config::to_tree(configuration, extra).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace troupe
