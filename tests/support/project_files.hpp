#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace troupe {

inline std::filesystem::path project_path(const std::filesystem::path& relative) {
  return TROUPE_SOURCE_DIR / relative;
}

inline std::string text_of(const std::filesystem::path& file) {
  std::ifstream stream(file);
  stream.exceptions(std::ios::failbit);
  return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace troupe
