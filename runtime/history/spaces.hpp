#pragma once

#include <optional>
#include <string>
#include <vector>

namespace troupe::history {

// The namespaces to which a search is confined, if it is.
using Spaces = std::optional<std::vector<std::string>>;

}  // namespace troupe::history
