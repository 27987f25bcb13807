#include "runtime/config/error_list.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/bounds.hpp"

namespace troupe::config {

void ErrorList::add(int line, std::string_view queue, std::string cause) {
  if (++count_ <= max_errors) kept_.push_back({line, std::string(queue), std::move(cause)});
}

std::vector<ConfigError> ErrorList::sorted() const {
  std::vector<ConfigError> errors = kept_;
  std::stable_sort(errors.begin(), errors.end(),
                   [](const ConfigError& left, const ConfigError& right) { return left.line < right.line; });
  if (count_ > max_errors) errors.push_back({.cause = fmt::format("and {} more errors", count_ - max_errors)});
  return errors;
}

std::string child_path(std::string_view parent, std::string_view name) {
  return fmt::format("{}.{}", parent, is_queue_name(name) ? lower_case(name) : excerpt(name));
}

}  // namespace troupe::config
