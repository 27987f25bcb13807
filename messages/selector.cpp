#include "messages/selector.hpp"

#include <algorithm>

#include <absl/strings/numbers.h>

namespace troupe {
namespace {

bool compares_as_required(const Requirement& requirement, const std::string& value) {
  std::int64_t number = 0;
  std::int64_t bound = 0;
  if (requirement.values.size() != 1 || !absl::SimpleAtoi(value, &number) ||
      !absl::SimpleAtoi(requirement.values.front(), &bound)) {
    return false;
  }
  return requirement.test == Requirement::Test::Greater ? number > bound : number < bound;
}

bool is_met(const Requirement& requirement, const std::string* value) {
  using enum Requirement::Test;
  if (value == nullptr) return requirement.test == NotIn || requirement.test == Absent;
  const auto& values = requirement.values;
  switch (requirement.test) {
    case In:
    case NotIn:
      return (std::find(values.begin(), values.end(), *value) != values.end()) == (requirement.test == In);
    case Greater:
    case Less:
      return compares_as_required(requirement, *value);
    default:
      return requirement.test == Exists;
  }
}

template <class Labels>
bool are_met(const Selector& selector, const Labels& labels, const std::string& name) {
  return std::all_of(selector.begin(), selector.end(), [&](const Requirement& requirement) {
    return is_met(requirement, requirement.of_name ? &name : find_label(labels, requirement.key));
  });
}

}  // namespace

const std::string* find_label(const Tags& labels, std::string_view key) {
  const auto found =
      std::partition_point(labels.begin(), labels.end(), [&](const auto& label) { return label.first < key; });
  return found != labels.end() && found->first == key ? &found->second : nullptr;
}

bool matches(const Selector& selector, const Tags& labels, const std::string& name) {
  return are_met(selector, labels, name);
}

bool matches(const Selector& selector, const SharedLabels& labels) { return are_met(selector, labels, {}); }

}  // namespace troupe
