#pragma once

#include <string>
#include <utility>
#include <vector>

namespace troupe {

// Tags and attributes, ordered by key.
using Tags = std::vector<std::pair<std::string, std::string>>;

}  // namespace troupe
