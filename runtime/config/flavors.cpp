#include "runtime/config/flavors.hpp"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/config/spelling.hpp"

namespace troupe::config {
namespace {

constexpr std::size_t max_flavor_name_length = 63;

bool is_flavor_name(std::string_view name) {
  const auto is_allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return !name.empty() && name.size() <= max_flavor_name_length && std::ranges::all_of(name, is_allowed);
}

// Visits each amount of a quota, template or limit whose type has an `@`.
template <class Visit>
void for_each_flavored(const WrittenQueue& root, const Visit& visit) {
  for_each_queue(root, [&](const WrittenQueue& queue, const std::string& path) {
    const auto visit_all = [&](const Quantities& quantities) {
      for (const auto& [type, quantity] : quantities) {
        if (plain_name(type) != type) visit(type, quantity, path);
      }
    };
    for (const WrittenQuota* quota : {&queue.quota, &queue.child_template.quota}) {
      visit_all(quota->max);
      visit_all(quota->guaranteed);
    }
    for (const WrittenLimit& limit : queue.limits) visit_all(limit.max_resources);
  });
}

void warn_of_amounts_above(const Quantities& max, const Quantities& quantities, const Reporter& report) {
  for (const auto& [type, quantity] : quantities) {
    const auto plain = max.find(plain_name(type));
    if (plain == max.end() || plain->first == type || quantity.stored <= plain->second.stored) continue;
    report(quantity.line, fmt::format("{} is {}, more than the max of {} ({}), under which it counts too, so the "
                                      "excess has no effect",
                                      excerpt(type), format_quantity(type, quantity.stored), excerpt(plain->first),
                                      format_quantity(type, plain->second.stored)));
  }
}

}  // namespace

std::vector<WrittenFlavor> read_flavors(const Fields& partition) {
  const Reporter& report = partition.report();
  std::vector<WrittenFlavor> flavors;
  for (const YamlNode* node : partition.list("flavors")) {
    if (flavors.size() == max_flavors) {
      report(node->line, fmt::format("the partition is over the limit of {} flavors", max_flavors));
      break;
    }
    const Fields fields(*node, "a flavor", {"name", "nodeSelector"}, report);
    if (node->kind != YamlNode::Kind::Map) continue;
    WrittenFlavor flavor{.line = node->line, .name = fields.text("name")};
    if (!is_flavor_name(flavor.name)) {
      report(fields.line("name"),
             fmt::format("a flavor's name must be 1 to {} letters, digits or ._-", max_flavor_name_length));
    } else if (std::ranges::count(flavors, flavor.name, &WrittenFlavor::name) > 0) {
      report(fields.line("name"), fmt::format("flavor {} is given twice", excerpt(flavor.name)));
    }
    for (const auto& [key, value] : fields.pairs("nodeSelector")) flavor.node_selector.emplace(key->text, value->text);
    flavors.push_back(std::move(flavor));
  }
  return flavors;
}

std::vector<std::string> types_counted_by_flavor(const WrittenPartition& partition) {
  if (partition.flavors.empty()) return {};
  std::set<std::string> types{"nvidia.com/gpu", "amd.com/gpu"};
  for_each_flavored(partition.root, [&](std::string_view type, const Quantity& quantity, const std::string&) {
    types.emplace(quantity.is_vcore ? "vcore" : plain_name(type));
  });
  return {types.begin(), types.end()};
}

std::string flavored_name(std::string_view type, std::string_view flavor) { return fmt::format("{}@{}", type, flavor); }

void check_flavors(const WrittenPartition& partition, ErrorList& errors) {
  if (partition.flavors.empty()) return;
  std::vector<std::string_view> names;
  names.reserve(partition.flavors.size());
  for (const WrittenFlavor& flavor : partition.flavors) names.emplace_back(flavor.name);
  for_each_flavored(partition.root, [&](std::string_view type, const Quantity& quantity, const std::string& path) {
    const std::string_view plain = plain_name(type);
    if (plain.empty() || plain_name(plain) != plain) {
      errors.add(quantity.line, path,
                 fmt::format("{} must be one type and one flavor, as in nvidia.com/gpu@h100", excerpt(type)));
    } else if (std::ranges::count(names, flavor_name(type)) == 0) {
      errors.add(quantity.line, path,
                 fmt::format("{} names a flavor that the partition does not have{}", excerpt(type),
                             errors.full() ? "" : did_you_mean(closest(flavor_name(type), names))));
    }
  });
  if (types_counted_by_flavor(partition).size() * names.size() > max_flavored_types) {
    errors.add(partition.flavors.front().line, {},
               fmt::format("the flavors times the types that are counted by flavor are over the limit of {}",
                           max_flavored_types));
  }
}

void warn_of_flavors(const WrittenPartition& partition, Platform platform, ErrorList& warnings) {
  if (partition.flavors.empty()) {
    for_each_flavored(partition.root, [&](std::string_view type, const Quantity& quantity, const std::string& path) {
      warnings.add(quantity.line, path,
                   fmt::format("{} {}, as the partition has no flavors; did you mean to add the flavor {}?",
                               excerpt(type), platform == Platform::Grpc ? "is a type of its own" : "has no effect",
                               excerpt(flavor_name(type))));
    });
    return;
  }
  for (const WrittenFlavor& flavor : partition.flavors) {
    if (!flavor.node_selector.empty()) continue;
    warnings.add(flavor.line, {},
                 fmt::format("flavor {} has no nodeSelector, so every node has it", excerpt(flavor.name)));
  }
  for_each_queue(partition.root, [&](const WrittenQueue& queue, const std::string& path) {
    const Reporter report(warnings, path);
    for (const WrittenQuota* quota : {&queue.quota, &queue.child_template.quota}) {
      warn_of_amounts_above(quota->max, quota->max, report);
      warn_of_amounts_above(quota->max, quota->guaranteed, report);
    }
    for (const WrittenLimit& limit : queue.limits)
      warn_of_amounts_above(limit.max_resources, limit.max_resources, report);
  });
}

}  // namespace troupe::config
