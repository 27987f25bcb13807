#include "runtime/kubernetes/client/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <simdjson.h>

#include "runtime/kubernetes/client/login.hpp"

namespace troupe::kube {

std::string_view bare_text(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const auto stripped = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {stripped.data(), stripped.size()};
}

std::string one_line(std::string_view text) {
  constexpr std::size_t longest = 500;
  text = bare_text(text);
  std::string line(text.substr(0, longest));
  const bool is_utf8 = simdjson::validate_utf8(line.data(), line.size());
  for (char& letter : line) {
    if (absl::ascii_iscntrl(letter)) letter = ' ';
    if (!is_utf8 && !absl::ascii_isascii(letter)) letter = '?';
  }
  return text.size() > longest ? line + "..." : line;
}

std::string read_login_file(const std::filesystem::path& path, std::string_view what) {
  constexpr std::size_t most_mib = 8;
  const auto refusal = [&](const std::string& cause) {
    return LoginError(fmt::format("cannot read the {} {}: {}", what, one_line(path.string()), cause));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw refusal(std::generic_category().message(errno));
  std::string content;
  std::array<char, 16384> block{};
  while (!std::feof(file.get())) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get())) throw refusal(std::generic_category().message(errno));
    if (content.size() > most_mib << 20) throw refusal(fmt::format("it is over the limit of {} MiB", most_mib));
  }
  return content;
}

}  // namespace troupe::kube
