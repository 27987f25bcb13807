#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace troupe {

struct FileText {
  std::string text;
  std::error_code error;
};

// Reads at most `limit` + 1 bytes, which is enough to tell that the file is too large.
inline FileText read_stream_text(std::FILE* stream, std::size_t limit) {
  std::string text;
  std::array<char, 16384> block{};
  while (text.size() <= limit && !std::feof(stream)) {
    const std::size_t wanted = std::min(block.size(), limit + 1 - text.size());
    const std::size_t size = std::fread(block.data(), 1, wanted, stream);
    if (std::ferror(stream)) return {.error = {errno, std::generic_category()}};
    text.append(block.data(), size);
  }
  return {.text = std::move(text)};
}

inline FileText read_file_text(const std::filesystem::path& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return {.error = {errno, std::generic_category()}};
  return read_stream_text(file.get(), limit);
}

}  // namespace troupe
