#include "runtime/config/check_command.hpp"

#include <ostream>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "runtime/config/load.hpp"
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

// One line each, below the queue's own.
Phrases queue_details(const QueueConfig& queue) {
  Phrases details;
  if (!queue.properties.empty()) details.push_back("properties: " + assignments(queue.properties));
  if (queue.child_template) {
    Phrases phrases = quota_phrases(queue.child_template->quota);
    if (!queue.child_template->properties.empty()) phrases.push_back(assignments(queue.child_template->properties));
    details.push_back("template: " + joined(phrases, "; "));
  }
  for (const Limit& limit : queue.limits) {
    const Quota allowance{.max = limit.max_resources, .max_applications = limit.max_applications};
    details.push_back(fmt::format("limit for {}: {}", people_text({.names = limit.users}, {.names = limit.groups}),
                                  joined(quota_phrases(allowance), "; ")));
  }
  return details;
}

void print_queue(std::ostream& out, const QueueConfig& queue, const std::string& indent) {
  Phrases summary = quota_phrases(queue.quota);
  if (!queue.leaf && queue.children.empty()) summary.insert(summary.begin(), "parent");
  out << indent << queue.name << (summary.empty() ? "" : "  (" + joined(summary, "; ") + ')') << '\n';
  for (const std::string& detail : queue_details(queue)) out << indent << "  - " << detail << '\n';
  for (const QueueConfig& child : queue.children) print_queue(out, child, indent + "  ");
}

void print_partition(std::ostream& out, const PartitionConfig& partition) {
  const auto on_or_off = [](bool enabled) { return enabled ? "on" : "off"; };
  Properties weights;
  for (const auto& [type, weight] : partition.node_order.weights) weights[name_of(type)] = fmt::to_string(weight);

  out << "partition " << printable(partition.name) << '\n';
  out << fmt::format("  node order: {}, weights {}\n", partition.node_order.binpacking ? "binpacking" : "fair",
                     assignments(weights));
  out << fmt::format("  preemption: {}; quota preemption: {}\n", on_or_off(partition.queue_preemption),
                     on_or_off(partition.quota_preemption));
  out << "  placement rules:\n";
  for (std::size_t at = 0; at < partition.rules.size(); ++at) {
    out << fmt::format("    {}. {}\n", at + 1, rule_text(partition.rules[at]));
  }
  out << "  queues:\n";
  print_queue(out, partition.root, "    ");
}

}  // namespace

int check_config(const std::filesystem::path& file, std::ostream& out, std::ostream& err) {
  const LoadedConfig loaded = load_config_file(file);
  if (!loaded.configuration) {
    err << file.string() << " is not a valid configuration:\n" << describe(loaded.errors) << '\n';
    return 1;
  }
  if (loaded.configuration->checksum == load_config("").configuration->checksum) {
    out << "This is the built-in configuration, which an empty file stands for.\n";
  }
  const std::vector<PartitionConfig>& partitions = loaded.configuration->partitions;
  for (const PartitionConfig& partition : partitions) print_partition(out, partition);
  out << (partitions.empty() ? "The configuration is valid, but has no partitions, so nothing can run.\n"
                             : "The configuration is valid.\n");
  return 0;
}

}  // namespace troupe
