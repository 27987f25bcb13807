#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::csv {

// Its message starts with the file's name, and has the line and column where there is one.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the rows of one table share.
struct Header {
  std::string file;
  std::vector<std::string> names;  // as they are written
  std::map<std::string, std::size_t> positions;
  std::vector<std::size_t> others;  // named columns that were not asked for
};

// One row below the header. Columns go by the names that the table was read with.
class Row {
 public:
  Row(std::shared_ptr<const Header> header, std::size_t line, std::vector<std::string> cells)
      : header_(std::move(header)), line_(line), cells_(std::move(cells)) {}

  std::size_t line() const { return line_; }

  const Header& header() const { return *header_; }
  // Whether the table has the column, and this row a value in it.
  bool has(std::string_view column) const;
  // The cell's text, or an empty one if the row is shorter.
  std::string_view cell(std::size_t position) const {
    return position < cells_.size() ? cells_[position] : std::string_view();
  }

  // Both throw if the cell is empty.
  const std::string& text(std::string_view column) const;
  std::int64_t whole_number(std::string_view column, std::int64_t largest, std::int64_t least = 0) const;

  [[noreturn]] void reject(std::string_view column, std::string_view problem) const;

 private:
  std::shared_ptr<const Header> header_;
  std::size_t line_;
  std::vector<std::string> cells_;
};

// The rows below the first line that names all `columns`, in any order and letter case, between commas, semicolons or
// tabs. Blank rows are left out. `file` names the source in errors. A column such as `name|sn` has several spellings,
// and goes by the first.
std::vector<Row> parse_table(std::string_view bytes, const std::string& file, const std::vector<std::string>& columns,
                             const std::vector<std::string>& optional_columns = {});

// Refuses a table with no rows, with a row of totals, or in which two rows have the same name in `column`
// and the same value, or none, in `part_column`.
void check_names(const std::vector<Row>& rows, const std::string& file, std::string_view column,
                 std::string_view part_column = {});

}  // namespace troupe::csv
