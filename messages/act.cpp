#include "messages/act.hpp"

#include <algorithm>

namespace troupe {

std::optional<Act::Kind> act_named(std::string_view name) {
  const auto* found = std::ranges::find(act_names, name);
  if (found == act_names.end()) return std::nullopt;
  return static_cast<Act::Kind>(found - act_names.begin());
}

}  // namespace troupe
