#include "runtime/config/summary.hpp"

#include <sstream>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "runtime/config/acl_names.hpp"
#include "runtime/config/document.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/config/rule_reader.hpp"

namespace troupe {
namespace {

using Phrases = std::vector<std::string>;

std::string joined(const Phrases& phrases, std::string_view separator) {
  return fmt::to_string(fmt::join(phrases, separator));
}

// Keeps free text on its line, and control characters off the terminal.
std::string printable(const std::string& text) { return absl::Utf8SafeCHexEscape(text); }

std::string assignments(const Properties& values) {
  Phrases phrases;
  for (const auto& [key, value] : values) phrases.push_back(printable(key) + '=' + printable(value));
  return joined(phrases, " ");
}

std::string amounts_text(const Resources& resources) {
  Properties by_name;
  for (const auto& entry : resources) {
    const std::string& type = name_of(entry.type());
    by_name[type] = config::format_quantity(type, entry.amount());
  }
  return assignments(by_name);
}

Phrases quota_phrases(const Quota& quota) {
  Phrases phrases;
  if (!quota.guaranteed.empty()) phrases.push_back("guaranteed " + amounts_text(quota.guaranteed));
  if (!quota.max.empty()) phrases.push_back("max " + amounts_text(quota.max));
  if (quota.max_applications != 0) phrases.push_back(fmt::format("max applications {}", quota.max_applications));
  return phrases;
}

std::string people_text(const NameMatcher& users, const NameMatcher& groups) {
  Phrases phrases;
  for (const auto& [noun, matcher] : {std::pair{"users", &users}, {"groups", &groups}}) {
    if (matcher->pattern) {
      phrases.push_back(fmt::format("{} matching {}", noun, printable(matcher->pattern->pattern())));
    } else if (!matcher->names.empty()) {
      phrases.push_back(fmt::format("{} {}", noun, printable(joined(matcher->names, ","))));
    }
  }
  return phrases.empty() ? "everyone" : joined(phrases, " and ");
}

std::string rule_text(const PlacementRule& rule) {
  using Kind = PlacementRule::Kind;
  std::string text(config::rule_name(rule.kind));
  if (rule.kind == Kind::Fixed || rule.kind == Kind::Tag) text += ' ' + printable(rule.value);
  if (rule.create) text += ", create";
  if (const auto& filter = rule.filter) {
    text += (filter->allow ? ", for " : ", except for ") + people_text(filter->users, filter->groups);
  }
  if (rule.parent) text += ", below (" + rule_text(*rule.parent) + ')';
  return text;
}

// The lines that are printed below the queue's own.
Phrases queue_details(const QueueConfig& queue) {
  Phrases details;
  if (!queue.properties.empty()) details.push_back("properties: " + assignments(queue.properties));
  if (queue.child_template) {
    Phrases phrases = quota_phrases(queue.child_template->quota);
    if (!queue.child_template->properties.empty()) phrases.push_back(assignments(queue.child_template->properties));
    details.push_back("template: " + joined(phrases, "; "));
  }
  for (const Limit& limit : queue.limits) {
    const Quota limit_usage{.max = limit.max_resources, .max_applications = limit.max_applications};
    details.push_back(fmt::format("limit for {}: {}", people_text({.names = limit.users}, {.names = limit.groups}),
                                  joined(quota_phrases(limit_usage), "; ")));
  }
  return details;
}

// `reachable` says whether an ACL above admits anyone.
void print_queue(std::ostream& out, const QueueConfig& queue, const config::WrittenQueue& written, bool reachable,
                 const std::string& indent) {
  Phrases summary = quota_phrases(queue.quota);
  if (!queue.leaf && queue.children.empty()) summary.insert(summary.begin(), "parent");
  out << indent << queue.name << (summary.empty() ? "" : "  (" + joined(summary, "; ") + ')') << '\n';
  for (const auto& [key, text] : {std::pair{"submit", &written.submit_acl}, {"admin", &written.admin_acl}}) {
    const config::AclNames names = config::names_in_acl(*text);
    if (!names.admits_anyone()) continue;
    reachable = true;
    const std::string people =
        names.everyone ? "everyone" : people_text({.names = names.users}, {.names = names.groups});
    out << indent << "  - " << key << ": " << people << '\n';
  }
  if (!reachable && queue.children.empty()) out << indent << "  - submit: nobody\n";
  for (const std::string& detail : queue_details(queue)) out << indent << "  - " << detail << '\n';
  for (std::size_t at = 0; at < queue.children.size(); ++at) {
    print_queue(out, queue.children[at], written.children.at(at), reachable, indent + "  ");
  }
}

void print_partition(std::ostream& out, const PartitionConfig& partition, const config::WrittenPartition& written) {
  const auto on_or_off = [](bool enabled) { return enabled ? "on" : "off"; };
  Properties weights;
  for (const auto& [type, weight] : partition.node_order.weights) weights[name_of(type)] = fmt::to_string(weight);

  out << "partition " << printable(partition.name) << '\n';
  const std::string_view policy =
      written.node_sort_policy.empty() ? "compact (fair under troupe serve)" : name_of(partition.node_order.policy);
  out << fmt::format("  node order: {}, weights {}\n", policy, assignments(weights));
  if (const auto& types = written.accelerators) {
    out << "  accelerators: " << (types->empty() ? "none" : printable(fmt::to_string(fmt::join(*types, ", ")))) << '\n';
  }
  out << fmt::format("  preemption: {}; quota preemption: {}\n", on_or_off(partition.queue_preemption),
                     on_or_off(partition.quota_preemption));
  for (const Flavor& flavor : partition.flavors) {
    const Properties selector(flavor.node_selector.begin(), flavor.node_selector.end());
    out << fmt::format("  flavor {}: {}\n", flavor.name, selector.empty() ? "every node" : assignments(selector));
  }
  out << "  placement rules:\n";
  for (std::size_t at = 0; at < partition.rules.size(); ++at) {
    out << fmt::format("    {}. {}\n", at + 1, rule_text(partition.rules[at]));
  }
  out << "  queues:\n";
  print_queue(out, partition.root, written.root, false, "    ");
}

}  // namespace

std::string summary_of(const Configuration& configuration) {
  config::ErrorList none;  // the text has been loaded before; only it has the ACLs' names
  const config::Document written = config::read_document(configuration.text, Platform::Unknown, none);
  std::ostringstream out;
  for (std::size_t at = 0; at < configuration.partitions.size(); ++at) {
    print_partition(out, configuration.partitions[at], written.partitions.at(at));
  }
  return out.str();
}

}  // namespace troupe
