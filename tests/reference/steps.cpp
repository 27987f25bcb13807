#include "tests/reference/steps.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace troupe::reference {
namespace {

using absl::StrAppend;
using absl::StrCat;
using Fields = std::vector<std::string>;

constexpr std::int64_t unix_start = 1'800'000'000;  // of the virtual clock

std::string braced(const Fields& fields) { return StrCat("{", absl::StrJoin(fields, ", "), "}"); }

std::string yaml_amounts(const Amounts& amounts, const char* vcore_unit = "m") {
  Fields fields;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (amounts[type] == unnamed) continue;
    fields.push_back(StrCat(type_names[type], ": ", amounts[type], type == 0 ? vcore_unit : ""));
  }
  return braced(fields);
}

std::string step_amounts(const Amounts& amounts) {
  Fields fields;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (amounts[type] > 0) fields.push_back(StrCat(type_names[type], ":", amounts[type]));
  }
  return absl::StrJoin(fields, ",");
}

std::string yaml_limit(const Limit& limit) {
  Fields fields{StrCat(limit.for_group ? "groups" : "users", ": ['", limit.name, "']")};
  if (limit.resources != none_named) fields.push_back("maxresources: " + yaml_amounts(limit.resources));
  if (limit.applications > 0) fields.push_back(StrCat("maxapplications: ", limit.applications));
  return braced(fields);
}

Fields properties_of(const Queue& queue, int backoff_seconds) {
  Fields fields;
  if (queue.offset != 0) fields.push_back(StrCat("priority.offset: ", queue.offset));
  if (queue.priority_fence) fields.emplace_back("priority.policy: fence");
  if (!queue.preemption_policy.empty()) fields.push_back("preemption.policy: " + queue.preemption_policy);
  if (queue.fair) fields.push_back(StrCat("application.sort.policy: ", *queue.fair ? "fair" : "fifo"));
  if (queue.sorts_by_priority) {
    fields.push_back(StrCat("application.sort.priority: ", *queue.sorts_by_priority ? "enabled" : "disabled"));
  }
  if (queue.backoff_after) {
    fields.push_back(StrCat("application.unschedasks.backoff: ", *queue.backoff_after));
    fields.push_back(StrCat("application.unschedasks.backoff.delay: ", backoff_seconds, "s"));
  }
  return fields;
}

std::string yaml_queue(const Configuration& configuration, std::size_t place, const std::string& indent) {
  const Queue& queue = configuration.queues[place];
  std::string text = StrCat(indent, "- name: ", queue.name, "\n");
  const auto line = [&](const auto&... parts) { StrAppend(&text, indent, "  ", parts..., "\n"); };
  if (!queue.parent) line("submitacl: '*'");
  Fields resources;
  if (queue.max != none_named) resources.push_back("max: " + yaml_amounts(queue.max));
  if (queue.guaranteed != none_named) resources.push_back("guaranteed: " + yaml_amounts(queue.guaranteed));
  if (!resources.empty()) line("resources: ", braced(resources));
  if (queue.max_applications > 0) line("maxapplications: ", queue.max_applications);
  const Fields properties = properties_of(queue, configuration.backoff_seconds);
  if (!properties.empty()) line("properties: ", braced(properties));
  if (!queue.limits.empty()) line("limits:");
  for (const Limit& limit : queue.limits) line("- ", yaml_limit(limit));
  const std::vector<std::size_t> children = children_of(configuration.queues, place);
  if (!children.empty()) line("queues:");
  for (const std::size_t child : children) text += yaml_queue(configuration, child, indent + "  ");
  return text;
}

}  // namespace

std::string register_step(const Configuration& configuration) {
  constexpr std::array policies{"type: fair", "type: binpacking", "type: compact"};
  Fields policy{policies.at(static_cast<std::size_t>(configuration.node_policy))};
  if (configuration.weights != none_named) {
    policy.push_back("resourceweights: " + yaml_amounts(configuration.weights, ""));
  }
  return StrCat("register\n  partitions:\n  - name: default\n    nodesortpolicy: ", braced(policy), "\n    queues:\n",
                yaml_queue(configuration, 0, "    "));
}

std::string node_step(const Node& node) {
  return StrCat(node.drained ? "node-drained " : "node ", node.name, " ", step_amounts(node.capacity), "\n");
}

std::string application_step(const Application& application, const std::vector<Queue>& queues) {
  Fields path;
  for (const std::size_t queue : lineage(queues, application.queue)) path.insert(path.begin(), queues[queue].name);
  return StrCat("app ", application.name, " queue=", absl::StrJoin(path, "."), " user=", application.user,
                " groups=", absl::StrJoin(application.groups, ","), "\n");
}

std::string ask_step(const std::string& owner, const Ask& ask) {
  std::string text = StrCat("ask ", owner, " ", ask.key, " ", step_amounts(ask.size));
  if (!ask.node.empty()) text += " on=" + ask.node;
  if (ask.node.empty() && !ask.may_preempt) text += " never-preempts";
  if (owner == "-") text += " tag.foreign=default";
  if (ask.priority != 0) StrAppend(&text, " priority=", ask.priority);
  if (ask.created != 0) StrAppend(&text, " tag.creationTime=", unix_start + ask.created);
  if (!ask.required_node.empty()) StrAppend(&text, " tag.yunikorn.apache.org/requiredNode=", ask.required_node);
  return text + "\n";
}

}  // namespace troupe::reference
