#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/config/platform.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe {

struct WhatIfRequest {
  what_if::Question question;
  std::size_t limit = 1000;           // of each list in the answer
  std::vector<std::string> warnings;  // about its configuration
};

// Reads the body of a request. Throws BadQuestion.
WhatIfRequest read_what_if_request(const std::string& body, Platform platform);

}  // namespace troupe
