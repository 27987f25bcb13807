#pragma once

#include <string>

namespace troupe {

// Whether an `Accept-Encoding` header lists gzip without `q=0`.
bool accepts_gzip(const std::string& accept_encoding);
std::string gzipped(const std::string& text);

}  // namespace troupe
