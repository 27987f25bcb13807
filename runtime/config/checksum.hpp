#pragma once

#include <string>
#include <string_view>

namespace troupe::config {

// SHA-256 in upper-case hex. A `checksum: ` entry is left out, so that a text can carry its own checksum.
std::string checksum_of(std::string_view text);

}  // namespace troupe::config
