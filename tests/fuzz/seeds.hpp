#pragma once

#include <filesystem>
#include <string_view>

namespace troupe::fuzz {

// Fills `folder` with first inputs for the target, from the project's cases and manual.
void write_seeds(std::string_view target, const std::filesystem::path& folder);

}  // namespace troupe::fuzz
