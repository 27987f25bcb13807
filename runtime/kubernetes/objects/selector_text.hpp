#pragma once

#include <string>

#include "messages/selector.hpp"

namespace troupe::kube {

// Reads a label selector as kubectl takes it, such as `pool=gpu,zone in (a,b),!spot`. Throws std::invalid_argument,
// also if it is empty.
Selector parse_selector(const std::string& text);

}  // namespace troupe::kube
