#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "runtime/base/temporary_folder.hpp"

namespace troupe {

class TestFolder : public TemporaryFolder {
 public:
  TestFolder() : TemporaryFolder("troupe-test") {}

  std::string write(const std::string& name, const std::string& content) const {
    const std::filesystem::path file = path() + "/" + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }
};

}  // namespace troupe
