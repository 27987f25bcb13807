#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// Escapes control characters and bytes that are not UTF-8, as in `\x1b`, so that a terminal only displays the text.
std::string escape_for_terminal(std::string_view text);
void print_line(const std::string& text, std::ostream& out);

// A table for a terminal. It escapes its cells, and aligns them by their displayed width.
class Table {
 public:
  enum class Align : std::uint8_t { Left, Right };
  struct Column {
    std::string title;
    Align align = Align::Left;
    std::size_t width = 0;
  };

  explicit Table(std::vector<Column> columns, std::string indent = {});

  void add(const std::vector<std::string>& row);
  // Prints the rows added since the last call. Columns never shrink, so later rows line up with earlier ones.
  void print(std::ostream& out);

 private:
  struct Cell {
    std::string text;
    std::size_t width = 0;
  };

  std::vector<Column> columns_;
  std::string indent_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace troupe
