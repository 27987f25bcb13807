#include "runtime/csv/table.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <system_error>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "runtime/csv/records.hpp"

namespace troupe::csv {
namespace {

[[noreturn]] void reject_cell(const std::string& file, std::size_t line, std::size_t position,
                              std::string_view problem) {
  throw Error(fmt::format("{}, line {}, column {}: {}", file, line, position + 1, problem));
}

std::vector<std::size_t> positions_of(const std::string& column, const Record& record) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < record.cells.size(); ++position)
    if (absl::EqualsIgnoreCase(record.cells[position], column)) positions.push_back(position);
  return positions;
}

std::vector<std::string> missing_from(const Record& record, const std::vector<std::string>& columns) {
  std::vector<std::string> missing;
  for (const std::string& column : columns)
    if (positions_of(column, record).empty()) missing.push_back(column);
  return missing;
}

// `records` starts with the header.
std::vector<Row> to_rows(std::span<Record> records, const std::string& file, const std::vector<std::string>& columns) {
  const Record& names = records.front();
  auto header = std::make_shared<Header>(Header{.file = file});
  for (const std::string& column : columns) {
    const auto positions = positions_of(column, names);
    if (positions.size() > 1) reject_cell(file, names.line, positions[1], fmt::format("a second column '{}'", column));
    header->positions[column] = positions.front();
  }

  std::vector<Row> rows;
  for (Record& record : records.subspan(1)) {
    // A separator too many has shifted the cells, so none of them can be trusted.
    if (record.cells.size() > names.cells.size())
      reject_cell(file, record.line, record.cells.size() - 1,
                  fmt::format("the header has only {} columns; quote cells that hold a separator", names.cells.size()));
    rows.emplace_back(header, record.line, std::move(record.cells));
  }
  return rows;
}

// Spreadsheets write 8 as 8.0 or 8,00. Three zeros stay, to be refused: 8.000 and 8,000 may mean eight thousand.
std::string_view without_zero_fraction(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  if (mark == std::string_view::npos) return number;
  const std::string_view fraction = number.substr(mark + 1);
  const bool is_zero = fraction.size() != 3 && fraction.find_first_not_of('0') == std::string_view::npos;
  return is_zero ? number.substr(0, mark) : number;
}

}  // namespace

const std::string& Row::text(std::string_view column) const {
  const std::size_t position = header_->positions.at(std::string(column));
  if (position >= cells_.size() || cells_[position].empty()) reject(column, "the value is missing");
  return cells_[position];
}

std::int64_t Row::whole_number(std::string_view column, std::int64_t largest) const {
  const std::string digits(without_zero_fraction(text(column)));
  const char* const end = digits.data() + digits.size();
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || stop != end || number < 0 || number > largest)
    reject(column,
           fmt::format("'{}' is not a whole number from 0 to {}, written in digits only", text(column), largest));
  return number;
}

void Row::reject(std::string_view column, std::string_view problem) const {
  throw Error(fmt::format("{}, line {}, column {} ({}): {}", header_->file, line_,
                          header_->positions.at(std::string(column)) + 1, column, problem));
}

std::vector<Row> parse_table(std::string_view bytes, const std::string& file, const std::vector<std::string>& columns) {
  const std::optional<std::string> text = decode(bytes);
  if (!text) throw Error(fmt::format("{}: malformed UTF-16; save the file as UTF-8", file));

  // The separator is the one under which a line names every column, so it is never a guess.
  std::vector<std::string> fewest_missing = columns;
  for (const char separator : {',', ';', '\t'}) {
    auto [records, unclosed] = split_records(*text, separator);
    for (std::size_t index = 0; index < records.size(); ++index) {
      std::vector<std::string> missing = missing_from(records[index], columns);
      if (missing.empty()) {
        if (unclosed) reject_cell(file, unclosed->line, unclosed->cells.size(), "the quote is never closed");
        return to_rows(std::span(records).subspan(index), file, columns);
      }
      if (missing.size() < fewest_missing.size()) fewest_missing = std::move(missing);
    }
  }
  throw Error(fmt::format("{}: the header lacks {} (it needs {}, between commas, semicolons or tabs)", file,
                          fmt::join(fewest_missing, ", "), fmt::join(columns, ", ")));
}

std::vector<Row> read_table(const std::string& file, const std::vector<std::string>& columns) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error(fmt::format("{}: {}", file, std::generic_category().message(errno)));
  if (std::filesystem::is_directory(file)) throw Error(fmt::format("{}: Is a directory", file));
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return parse_table(bytes.view(), file, columns);
}

}  // namespace troupe::csv
