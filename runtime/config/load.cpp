#include "runtime/config/load.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/checks.hpp"
#include "runtime/config/document.hpp"
#include "runtime/config/flavors.hpp"
#include "runtime/config/readings.hpp"
#include "runtime/config/snapshot.hpp"
#include "runtime/config/warnings.hpp"

namespace troupe {
namespace {

void check_document(const config::Document& document, Platform platform, config::ErrorList& errors) {
  std::unordered_set<std::string> names;
  for (const config::WrittenPartition& partition : document.partitions) {
    if (!names.insert(lower_case(partition.name)).second) {
      errors.add(partition.line, {},
                 fmt::format("partition {} is given twice (case is ignored)", excerpt(partition.name)));
    }
    check_root(partition.root, errors);
    const config::WrittenQueue root = as_yunikorn_reads(partition.root);
    check_queues(root, errors);
    check_limits(root, errors);
    check_fixed_paths(partition, errors);
    check_flavors(partition, errors);
  }
  if (platform == Platform::Kubernetes && errors.count() == 0 && !names.contains(std::string(default_partition))) {
    errors.add(0, {}, "there is no partition named default, which is the one that pods go to");
  }
}

// The tree has already passed these checks as YuniKorn reads it, so any conflict here comes from Troupe's reading
// alone, and is only a warning.
void warn_of_conflicts(const config::WrittenQueue& root, config::ErrorList& warnings) {
  config::ErrorList conflicts;
  check_queues(root, conflicts);
  check_limits(root, conflicts);
  for (const ConfigError& conflict : conflicts.sorted()) {
    warnings.add(conflict.line, conflict.queue, conflict.cause + ", so the excess has no effect");
  }
}

// If there are no errors, the returned document has the quotas as Troupe applies them.
config::Document read_and_check(std::string_view text, Platform platform, LoadedConfig& found) {
  config::ErrorList errors;
  config::Document document = config::read_document(text, platform, errors);
  check_document(document, platform, errors);
  found.errors = errors.sorted();
  if (!found.errors.empty()) return document;

  config::ErrorList warnings = config::ErrorList::of_warnings();
  warn_of_partitions(document, platform, warnings);
  for (config::WrittenPartition& partition : document.partitions) {
    warn_of_quotas(partition.root, platform, warnings);
    warn_of_access(partition.root, warnings);
    warn_of_properties(partition, warnings);
    warn_of_placement(partition, platform, warnings);
    partition.root = as_troupe_reads(std::move(partition.root));
    warn_of_conflicts(partition.root, warnings);
    warn_of_flavors(partition, platform, warnings);
  }
  found.warnings = warnings.sorted();
  return document;
}

}  // namespace

LoadedConfig load_config(std::string_view text, Platform platform) {
  LoadedConfig loaded;
  const config::Document document = read_and_check(text, platform, loaded);
  if (!loaded.errors.empty()) return loaded;
  loaded.configuration = make_snapshot(document);
  if (loaded.configuration) return loaded;
  return {.errors = {{.cause = fmt::format("the scheduler has reached its limit of {} resource types; "
                                           "restart it to forget unused ones",
                                           max_resource_types)}}};
}

LoadedConfig validate_config(std::string_view text, Platform platform) {
  LoadedConfig found;
  read_and_check(text, platform, found);
  return found;
}

std::string describe(const std::vector<ConfigError>& errors) {
  std::string text;
  for (const ConfigError& error : errors) {
    if (!text.empty()) text += '\n';
    if (error.line != 0) text += fmt::format("line {}: ", error.line);
    if (!error.queue.empty()) text += fmt::format("queue {}: ", error.queue);
    text += error.cause;
  }
  return text;
}

}  // namespace troupe
