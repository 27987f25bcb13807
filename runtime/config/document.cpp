#include "runtime/config/document.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/bounds.hpp"
#include "runtime/config/fields.hpp"
#include "runtime/config/flavors.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/config/rule_reader.hpp"
#include "runtime/config/yaml_scalar.hpp"

namespace troupe::config {
namespace {

constexpr std::string_view built_in_text = R"(partitions:
  - name: default
    placementrules:
      - {name: tag, value: namespace, create: true}
    queues:
      - {name: root, submitacl: "*"}
)";

Properties read_properties(const Fields& fields) {
  Properties properties;
  for (const auto& [key, value] : fields.pairs("properties")) properties.emplace(key->text, value->text);
  if (properties.size() > max_properties) {
    fields.report()(fields.line("properties"),
                    fmt::format("the queue is over the limit of {} properties", max_properties));
  }
  return properties;
}

Lines lines_of(const YamlNode& map) {
  Lines lines;
  for (const auto& [key, value] : map.entries) lines.emplace(key->text, key->line);
  return lines;
}

void check_complete(const WrittenLimit& limit, const Reporter& report) {
  const auto limits_something = [](const auto& entry) {
    return entry.second.stored != 0 || lone_zero_forbids(entry.second.is_vcore ? as_vcore(entry.first) : entry.first);
  };
  if (limit.users.empty() && limit.groups.empty()) report(limit.line, "a limit needs users or groups");
  if (limit.max_resources.empty()) {
    if (limit.max_applications == 0) report(limit.line, "a limit needs maxresources or maxapplications");
  } else if (std::none_of(limit.max_resources.begin(), limit.max_resources.end(), limits_something)) {
    report(limit.line, "maxresources needs a quantity above zero, or a type other than vcore and memory");
  }
}

// Parses a `cpu` quantity. A number of cores that overflows only when converted to thousandths counts as unlimited.
ParsedQuantity parse_cpu(std::string_view text) {
  const ParsedQuantity parsed = parse_quantity("vcore", text);
  const bool overflows = !parsed.problem.empty() && parse_quantity("cpu", text).problem.empty();
  return overflows ? ParsedQuantity{.stored = std::numeric_limits<std::int64_t>::max()} : parsed;
}

void visit_subtree(const WrittenQueue& queue, const std::string& path, const QueueVisit& visit) {
  visit(queue, path);
  for (const WrittenQueue& child : queue.children) visit_subtree(child, child_path(path, child.name), visit);
}

std::string read_acl(const Fields& fields, std::string_view key) {
  std::string text = fields.text(key);
  if (!Acl::parse(text)) {
    fields.report()(fields.line(key), fmt::format(R"({} {} has more than one space; write "user1,user2 group1,group2")",
                                                  key, excerpt(text)));
  }
  return text;
}

bool same_limits(const std::vector<WrittenLimit>& left, const std::vector<WrittenLimit>& right) {
  const auto content = [](const WrittenLimit& limit) {
    return std::tie(limit.description, limit.users, limit.groups, limit.max_resources, limit.max_applications);
  };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](const WrittenLimit& one, const WrittenLimit& other) { return content(one) == content(other); });
}

class DocumentReader {
 public:
  DocumentReader(Platform platform, ErrorList& errors)
      : platform_(platform), errors_(errors), report_(errors), rules_(report_) {}

  Document read(std::string_view text, const YamlNode& top) {
    const Fields fields(top, "the configuration", {"partitions", "checksum"}, report_);
    fields.text("checksum");  // only its type matters
    Document document{.text = text};
    for (const YamlNode* node : fields.list("partitions")) document.partitions.push_back(read_partition(*node));
    document.resource_types = std::move(resource_types_);
    return document;
  }

 private:
  WrittenPartition read_partition(const YamlNode& node) {
    const Fields fields(node, "a partition",
                        {"name", "queues", "placementrules", "limits", "preemption", "nodesortpolicy", "accelerators",
                         "usergroupresolver", "flavors"},
                        report_);
    WrittenPartition partition{.line = node.line, .name = fields.text("name")};
    if (partition.name.empty() || lower_case(partition.name) == default_partition) partition.name = default_partition;

    if (node.kind == YamlNode::Kind::Map && fields["queues"].is_null()) {
      report_(node.line, fmt::format("partition {} needs queues", excerpt(partition.name)));
    }
    partition.flavors = read_flavors(fields);
    partition.root = read_root(fields);
    partition.limits = read_limits(fields);
    if (partition.root.limits.empty()) {
      partition.root.limits = partition.limits;
    } else if (!partition.limits.empty() && !same_limits(partition.limits, partition.root.limits)) {
      errors_.add(fields.line("limits"), root_queue,
                  "the partition's limits differ from the root queue's; keep one list");
    }
    for (const YamlNode* rule : fields.list("placementrules")) partition.rules.push_back(rules_.read(*rule));

    const Fields preemption(fields["preemption"], "preemption", {"enabled", "quotapreemptionenabled"}, report_);
    partition.queue_preemption = preemption.boolean("enabled");
    partition.quota_preemption = preemption.boolean("quotapreemptionenabled");
    partition.quota_preemption_line = preemption.line("quotapreemptionenabled");

    read_node_order(fields["nodesortpolicy"], partition);
    read_accelerators(fields, partition);

    const Fields resolver(fields["usergroupresolver"], "usergroupresolver", {"type"}, report_);
    partition.resolver = resolver.text("type");
    partition.resolver_line = resolver.line("type");
    return partition;
  }

  void read_node_order(const YamlNode& node, WrittenPartition& partition) {
    // YuniKorn's manual also writes the type alone, as in `nodesortpolicy: fair`.
    const bool is_type = node.kind == YamlNode::Kind::Scalar;
    const YamlNode no_fields{.line = node.line};
    const Fields fields(is_type ? no_fields : node, "nodesortpolicy", {"type", "resourceweights"}, report_);
    const std::string& policy = partition.node_sort_policy = is_type ? node.text : fields.text("type");
    if (const auto* named = std::ranges::find(node_policy_names, policy); named != node_policy_names.end()) {
      partition.node_policy = static_cast<NodePolicy>(named - node_policy_names.begin());
    } else if (!policy.empty()) {
      report_(fields.line("type"),
              fmt::format("unknown node sort policy {}; use fair, binpacking or compact", excerpt(policy)));
    } else if (platform_ != Platform::Grpc) {
      partition.node_policy = NodePolicy::Compact;
    }
    partition.weight_lines = lines_of(fields["resourceweights"]);
    for (const auto& [type, value] : fields.pairs("resourceweights")) {
      const auto weight = value->is_null() ? 0 : parse_number(value->text);
      if (value->is_string || !weight || *weight < 0 || *weight > max_weight) {
        report_(type->line, fmt::format("the weight of {} must be a number from 0 to {:g}, not {}", excerpt(type->text),
                                        max_weight, describe_value(*value)));
      } else if (admit_type(*type, report_)) {
        partition.weights[type->text] = *weight;
      }
    }
  }

  void read_accelerators(const Fields& fields, WrittenPartition& partition) {
    if (fields["accelerators"].is_null()) return;
    partition.accelerators = fields.texts("accelerators");
    partition.accelerators_line = fields.line("accelerators");
    for (const YamlNode* type : fields["accelerators"].items) {
      if (type->kind != YamlNode::Kind::Scalar) continue;
      if (type->text.empty() || type->text.find('@') != std::string::npos) {
        report_(type->line, fmt::format("an accelerator must be a resource type without a flavor, such as "
                                        "nvidia.com/gpu, not {}",
                                        describe_value(*type)));
      } else if (admit_type(*type, report_)) {
        partition.accelerator_lines.emplace(type->text, type->line);
      }
    }
  }

  WrittenQueue read_root(const Fields& partition) {
    const std::string path(root_queue);
    const std::vector<const YamlNode*> top = partition.list("queues");
    if (top.size() == 1 && lower_case((*top.front())["name"].text) == root_queue)
      return read_queue(*top.front(), path, 1);
    return {.line = partition.line("queues"), .name = path, .parent = true, .children = read_children(top, path, 1)};
  }

  std::vector<WrittenQueue> read_children(const std::vector<const YamlNode*>& nodes, const std::string& parent_path,
                                          std::size_t parent_depth) {
    std::vector<WrittenQueue> children;
    if (parent_depth == max_queue_depth && !nodes.empty()) {
      errors_.add(nodes.front()->line, parent_path,
                  fmt::format("its children are over the limit of {} levels", max_queue_depth));
      return children;
    }
    for (const YamlNode* node : nodes) {
      if (node->kind == YamlNode::Kind::Map) {
        children.push_back(read_queue(*node, child_path(parent_path, (*node)["name"].text), parent_depth + 1));
      } else {
        errors_.add(node->line, parent_path,
                    fmt::format("a queue must be a map with a name, not {}", describe_value(*node)));
      }
    }
    return children;
  }

  WrittenQueue read_queue(const YamlNode& node, const std::string& path, std::size_t depth) {
    const Fields fields(node, "a queue",
                        {"name", "parent", "queues", "resources", "maxapplications", "properties", "submitacl",
                         "adminacl", "childtemplate", "limits"},
                        Reporter(errors_, path));
    WrittenQueue queue{
        .line = node.line,
        .name = fields.text("name"),
        .quota = read_quota(fields, true),
        .properties = read_properties(fields),
        .property_lines = lines_of(fields["properties"]),
        .submit_acl = read_acl(fields, "submitacl"),
        .submit_acl_line = fields.line("submitacl"),
        .admin_acl = read_acl(fields, "adminacl"),
        .admin_acl_line = fields.line("adminacl"),
        .limits = read_limits(fields),
        .children = read_children(fields.list("queues"), path, depth),
    };
    const std::optional<bool> flag = fields.boolean("parent");
    queue.parent = flag.value_or(false) || !queue.children.empty() || depth == 1;
    queue.kind_unknown = !queue.parent && !flag && !fields["parent"].is_null();
    if (queue.parent && flag == false) queue.overruled_leaf_line = fields.line("parent");

    const Fields child(fields["childtemplate"], "childtemplate", {"maxapplications", "properties", "resources"},
                       fields.report());
    WrittenTemplate child_template{.quota = read_quota(child, queue.parent),
                                   .properties = read_properties(child),
                                   .property_lines = lines_of(child["properties"])};
    if (queue.parent) queue.child_template = std::move(child_template);
    if (!fields["childtemplate"].entries.empty()) queue.child_template.line = fields.line("childtemplate");
    return queue;
  }

  // A quota that is not `used` has to follow the schema, but its quantities are never looked at.
  WrittenQuota read_quota(const Fields& owner, bool used) {
    const Fields resources(owner["resources"], "resources", {"max", "guaranteed"}, owner.report());
    return {.max = read_quantities(resources, "max", used),
            .guaranteed = read_quantities(resources, "guaranteed", used),
            .max_applications = owner.count("maxapplications"),
            .max_applications_line = owner.line("maxapplications"),
            .max_applications_given = !owner["maxapplications"].is_null()};
  }

  std::vector<WrittenLimit> read_limits(const Fields& owner) {
    std::vector<WrittenLimit> limits;
    for (const YamlNode* node : owner.list("limits")) {
      const std::size_t errors_before = errors_.count();
      const Fields fields(*node, "a limit", {"limit", "users", "groups", "maxresources", "maxapplications"},
                          owner.report());
      limits.push_back({.line = node->line,
                        .description = fields.text("limit"),
                        .users = fields.texts("users"),
                        .groups = fields.texts("groups"),
                        .max_resources = read_quantities(fields, "maxresources", true),
                        .max_applications = fields.count("maxapplications").value_or(0)});
      limits.back().readable = errors_.count() == errors_before;
      if (limits.back().readable) check_complete(limits.back(), owner.report());
    }
    return limits;
  }

  Quantities read_quantities(const Fields& fields, std::string_view key, bool used) {
    const std::vector<YamlNode::Entry> pairs = fields.pairs(key);
    Quantities quantities;
    if (!used) return quantities;
    for (const auto& [type, value] : pairs) {
      const bool is_vcore =
          platform_ != Platform::Grpc && plain_name(type->text) == "cpu" && fields[key][as_vcore(type->text)].is_null();
      const ParsedQuantity parsed = is_vcore ? parse_cpu(value->text) : parse_quantity(type->text, value->text);
      if (!parsed.problem.empty()) {
        fields.report()(type->line, fmt::format("{} of {}: the quantity {} {}", key, excerpt(type->text),
                                                excerpt(value->text), parsed.problem));
      } else if (admit_type(*type, fields.report())) {
        quantities[type->text] = {value->text, parsed.stored, type->line, is_vcore};
      }
    }
    return quantities;
  }

  bool admit_type(const YamlNode& type, const Reporter& report) {
    if (resource_types_.contains(type.text)) return true;
    if (type.text.size() > max_type_length) {
      report(type.line,
             fmt::format("resource type {} is over the limit of {} characters", excerpt(type.text), max_type_length));
      return false;
    }
    if (resource_types_.size() < max_types) return resource_types_.insert(type.text).second;
    if (!std::exchange(too_many_types_, true)) {
      report(type.line, fmt::format("the configuration is over the limit of {} resource types", max_types));
    }
    return false;
  }

  Platform platform_;
  ErrorList& errors_;
  Reporter report_;  // for what concerns no queue
  RuleReader rules_;
  std::set<std::string, std::less<>> resource_types_;
  bool too_many_types_ = false;
};

}  // namespace

bool all_zero(const Quantities& quantities) {
  return std::all_of(quantities.begin(), quantities.end(), [](const auto& entry) { return entry.second.stored == 0; });
}

void for_each_queue(const WrittenQueue& root, const QueueVisit& visit) {
  visit_subtree(root, std::string(root_queue), visit);
}

Document read_document(std::string_view text, Platform platform, ErrorList& errors) {
  const YamlTree tree(text, errors);
  const std::vector<const YamlNode*>& documents = tree.documents();
  if (documents.empty()) return errors.count() == 0 ? read_document(built_in_text, platform, errors) : Document();
  if (documents.size() > 1) {
    errors.add(documents[1]->line, {}, "a second YAML document begins here; the configuration must be a single one");
  }
  return DocumentReader(platform, errors).read(text, *documents.front());
}

}  // namespace troupe::config
