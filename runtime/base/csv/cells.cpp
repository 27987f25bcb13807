#include "runtime/base/csv/cells.hpp"

#include <absl/strings/ascii.h>
#include <csv.h>

namespace troupe::csv {
namespace {

bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string guarded(std::string_view name) { return (is_formula(name) ? "'" : "") + std::string(name); }

std::string unguarded(std::string_view cell) {
  return std::string(cell.substr(cell.starts_with('\'') && is_formula(cell) ? 1 : 0));
}

std::string kept_as_text(std::string_view name) {
  const bool is_numeric =
      name.find_first_not_of("0123456789.,:/eE+- ") == std::string_view::npos && name.find_first_of("0123456789") == 0;
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  return is_numeric || lower == "true" || lower == "false" ? '\'' + std::string(name) : guarded(name);
}

std::string line_of(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != &cells.front()) line += ',';
    if (cell.find_first_of(",;\"\t\r\n ") == std::string::npos) {
      line += cell;
      continue;
    }
    std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
    csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
    line += quoted;
  }
  return line + '\n';
}

}  // namespace troupe::csv
