#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "tests/support/project_files.hpp"

namespace troupe {

// The fenced blocks in one language, of a page under docs/.
inline std::vector<std::string> blocks_of(const std::string& page, const std::string& language) {
  std::istringstream lines(text_of(project_path("docs") / page));
  std::vector<std::string> blocks;
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with("```" + language)) continue;
    std::string& block = blocks.emplace_back();
    while (std::getline(lines, line) && !line.ends_with("```")) block += line + '\n';
  }
  return blocks;
}

}  // namespace troupe
