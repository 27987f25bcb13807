#pragma once

#include <span>
#include <string_view>

namespace troupe {

struct WebFile {
  std::string_view path;
  std::string_view content_type;
  std::string_view bytes;
};

// The bundled page, defined in a generated file. Empty in a build without it.
std::span<const WebFile> web_files();

}  // namespace troupe
