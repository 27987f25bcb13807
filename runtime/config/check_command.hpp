#pragma once

#include <filesystem>
#include <iosfwd>

namespace troupe {

// `troupe check-config FILE`. Prints what the file configures to `out` and returns 0, or every error to `err` and
// returns 1.
int check_config(const std::filesystem::path& file, std::ostream& out, std::ostream& err);

}  // namespace troupe
