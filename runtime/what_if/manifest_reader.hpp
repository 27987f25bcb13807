#pragma once

#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace troupe::what_if {

// The objects of a YAML or JSON file as kubectl reads it, with its lists unpacked. Each has a kind. Throws BadQuestion.
std::vector<nlohmann::json> objects_in(std::string_view manifest);

}  // namespace troupe::what_if
