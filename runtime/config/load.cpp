#include "runtime/config/load.hpp"

#include <unordered_set>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/checks.hpp"
#include "runtime/config/document.hpp"
#include "runtime/config/snapshot.hpp"

namespace troupe {
namespace {

config::Document read_and_check(std::string_view text, config::ErrorList& errors) {
  config::Document document = config::read_document(text, errors);
  std::unordered_set<std::string> names;
  for (const config::WrittenPartition& partition : document.partitions) {
    if (!names.insert(lower_case(partition.name)).second) {
      errors.add(partition.line, {},
                 fmt::format("partition {} is given twice (case is ignored)", excerpt(partition.name)));
    }
    check_queues(partition.root, errors);
    check_limits(partition.root, errors);
    check_fixed_paths(partition, errors);
  }
  return document;
}

}  // namespace

LoadedConfig load_config(std::string_view text) {
  config::ErrorList errors;
  const config::Document document = read_and_check(text, errors);
  if (errors.count() != 0) return {.errors = errors.sorted()};
  if (auto configuration = make_snapshot(document)) return {.configuration = std::move(configuration)};
  errors.add(0, {},
             fmt::format("the scheduler has reached its limit of {} resource types; restart it to forget unused ones",
                         max_resource_types));
  return {.errors = errors.sorted()};
}

std::vector<ConfigError> validate_config(std::string_view text, std::vector<std::string>* partitions) {
  config::ErrorList errors;
  const config::Document document = read_and_check(text, errors);
  if (partitions != nullptr) {
    for (const config::WrittenPartition& partition : document.partitions) partitions->push_back(partition.name);
  }
  return errors.sorted();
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
