#pragma once

#include <string_view>
#include <vector>

// The table of resource types never shrinks, so the edge adds to it only through here.
namespace troupe {

bool are_known_types(const std::vector<std::string_view>& names);

// Interns all of `names`, which differ from each other, or none if they do not all fit.
bool admit_types(const std::vector<std::string_view>& names);

// The names in a map by type.
template <class Map>
std::vector<std::string_view> type_names(const Map& by_type) {
  std::vector<std::string_view> names;
  names.reserve(by_type.size());
  for (const auto& entry : by_type) names.emplace_back(entry.first);
  return names;
}

}  // namespace troupe
