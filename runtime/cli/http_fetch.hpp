#pragma once

#include <string>

#include "runtime/cli/commands.hpp"

namespace troupe::cli {

// Fetches from `server`, which is HOST:PORT or a URL, on one connection. Throws Failure if it is neither.
Fetch http_fetch(const std::string& server, const std::string& ca_file);

std::string url_escaped(const std::string& text);

}  // namespace troupe::cli
