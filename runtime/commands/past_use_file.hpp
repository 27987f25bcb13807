#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/engine/past_use_saver.hpp"

namespace troupe {

// Keeps the past use of fair shares in a file: it restores it at once, and saves it while it lives and at its end.
class PastUseFile {
 public:
  PastUseFile(Gateway& gateway, std::filesystem::path path);
  PastUseFile(const PastUseFile&) = delete;
  PastUseFile& operator=(const PastUseFile&) = delete;
  ~PastUseFile();

 private:
  // Returns whether the file may be replaced.
  bool restore();
  void save(const std::string& text);

  Gateway& gateway_;
  std::filesystem::path path_;
  bool has_complained_ = false;
  std::optional<PastUseThread> thread_;
};

}  // namespace troupe
