#include "runtime/base/terminal_table.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <ostream>

#include <fmt/core.h>

#include "runtime/base/unicode.hpp"

namespace troupe {
namespace {

// A longer cell pushes the rest of its own row aside, rather than pad every other.
constexpr std::size_t widest_column = 80;

// Returns the escaped text, and its width in terminal columns.
std::pair<std::string, std::size_t> escaped_with_width(std::string_view text) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  std::string shown;
  std::size_t width = 0;
  while (!text.empty()) {
    wchar_t letter = 0;
    std::mbstate_t state{};
    const std::size_t length =
        std::mbrtowc(&letter, text.data(), text.size(), &state);  // NOLINT(concurrency-mt-unsafe)
    const bool is_letter = length > 0 && length <= text.size();
    const int columns = is_letter && !is_bidi_control(static_cast<char32_t>(letter)) ? wcwidth(letter) : -1;
    if (columns >= 0) {
      shown += text.substr(0, length);
      width += static_cast<std::size_t>(columns);
    } else {
      const std::string escape = is_letter && length > 1
                                     ? fmt::format("\\u{:04x}", static_cast<unsigned>(letter))
                                     : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
      shown += escape;
      width += escape.size();
    }
    text.remove_prefix(is_letter ? length : 1);
  }
  uselocale(previous);
  return {shown, width};
}

}  // namespace

std::string escape_for_terminal(std::string_view text) { return escaped_with_width(text).first; }

void print_line(const std::string& text, std::ostream& out) { out << escape_for_terminal(text) << '\n'; }

Table::Table(std::vector<Column> columns, std::string indent)
    : columns_(std::move(columns)), indent_(std::move(indent)) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.push_back(column.title);
  add(titles);
}

void Table::add(const std::vector<std::string>& row) {
  std::vector<Cell>& cells = rows_.emplace_back();
  for (const std::string& text : row) {
    auto [shown, width] = escaped_with_width(text);
    Column& column = columns_.at(cells.size());
    if (width <= widest_column) column.width = std::max(column.width, width);
    cells.push_back({std::move(shown), width});
  }
}

void Table::print(std::ostream& out) {
  for (const std::vector<Cell>& cells : rows_) {
    std::string line = indent_;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const auto& [text, width] = cells[index];
      const std::string padding(std::max(columns_[index].width, width) - width, ' ');
      line += columns_[index].align == Align::Left ? text + padding : padding + text;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
  rows_.clear();
}

}  // namespace troupe
