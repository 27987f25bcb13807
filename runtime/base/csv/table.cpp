#include "runtime/base/csv/table.hpp"

#include <charconv>
#include <cmath>
#include <span>
#include <system_error>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "runtime/base/csv/records.hpp"
#include "runtime/base/unicode.hpp"

namespace troupe::csv {
namespace {

[[noreturn]] void reject_cell(const std::string& file, std::size_t line, std::size_t position,
                              std::string_view problem) {
  throw Error(fmt::format("{}, line {}, column {}: {}", file, line, position + 1, problem));
}

std::vector<std::size_t> positions_of(const std::string& column, const Record& record) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < record.cells.size(); ++position) {
    const std::string name = absl::StrReplaceAll(record.cells[position], {{" ", "_"}, {"-", "_"}});
    for (const absl::string_view spelling : absl::StrSplit(column, '|')) {
      if (absl::EqualsIgnoreCase(name, spelling)) positions.push_back(position);
    }
  }
  return positions;
}

std::vector<std::string> missing_from(const Record& record, const std::vector<std::string>& columns) {
  std::vector<std::string> missing;
  for (const std::string& column : columns)
    if (positions_of(column, record).empty()) missing.push_back(column);
  return missing;
}

// `records` starts with the header.
std::vector<Row> to_rows(std::span<Record> records, const std::string& file, std::vector<std::string> columns,
                         const std::vector<std::string>& optional_columns) {
  const Record& names = records.front();
  auto header = std::make_shared<Header>(Header{.file = file, .names = names.cells});
  std::vector<std::string> others = names.cells;
  columns.insert(columns.end(), optional_columns.begin(), optional_columns.end());
  for (const std::string& column : columns) {
    const auto positions = positions_of(column, names);
    if (positions.size() > 1) reject_cell(file, names.line, positions[1], fmt::format("a second column '{}'", column));
    if (positions.empty()) continue;
    header->positions[column.substr(0, column.find('|'))] = positions.front();
    others[positions.front()].clear();
  }
  for (std::size_t position = 0; position < others.size(); ++position) {
    if (!others[position].empty()) header->others.push_back(position);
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

// Spreadsheets write 64000 as 6.4E+04. Any other text, and a number that is not whole, stays as it is.
std::string without_exponent(const std::string& number) {
  constexpr double largest_exact = 9e15;
  static const RE2 scientific(R"(-?\d(?:[.,]\d+)?[eE]\+?\d{1,2})");
  double value = 0;
  if (!RE2::FullMatch(number, scientific) || !absl::SimpleAtod(absl::StrReplaceAll(number, {{",", "."}}), &value))
    return number;
  return value == std::floor(value) && std::abs(value) < largest_exact ? fmt::format("{:.0f}", value) : number;
}

}  // namespace

bool Row::has(std::string_view column) const {
  const auto found = header_->positions.find(std::string(column));
  return found != header_->positions.end() && !cell(found->second).empty();
}

const std::string& Row::text(std::string_view column) const {
  const std::size_t position = header_->positions.at(std::string(column));
  if (cell(position).empty()) reject(column, "the value is missing");
  return cells_[position];
}

std::int64_t Row::whole_number(std::string_view column, std::int64_t largest, std::int64_t least) const {
  const std::string digits(without_zero_fraction(without_exponent(text(column))));
  const char* const end = digits.data() + digits.size();
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || stop != end || number < least || number > largest)
    reject(column, fmt::format("'{}' is not a whole number from {} to {}", text(column), least, largest));
  return number;
}

void Row::reject(std::string_view column, std::string_view problem) const {
  const std::size_t position = header_->positions.at(std::string(column));
  throw Error(fmt::format("{}, line {}, column {} ({}): {}", header_->file, line_, position + 1,
                          header_->names[position], problem));
}

std::vector<Row> parse_table(std::string_view bytes, const std::string& file, const std::vector<std::string>& columns,
                             const std::vector<std::string>& optional_columns) {
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw Error(fmt::format("{}: {}", file, undecodable_text));

  // The separator is the one under which a line names every column, so it is never a guess.
  std::vector<std::string> fewest_missing = columns;
  for (const char separator : {',', ';', '\t'}) {
    auto [records, unclosed] = split_records(*text, separator);
    for (std::size_t index = 0; index < records.size(); ++index) {
      std::vector<std::string> missing = missing_from(records[index], columns);
      if (missing.empty()) {
        if (unclosed) reject_cell(file, unclosed->line, unclosed->cells.size(), "the quote is never closed");
        return to_rows(std::span(records).subspan(index), file, columns, optional_columns);
      }
      if (missing.size() < fewest_missing.size()) fewest_missing = std::move(missing);
    }
  }
  throw Error(fmt::format("{}: the header lacks {} (it needs {}, between commas, semicolons or tabs)", file,
                          fmt::join(fewest_missing, ", "), fmt::join(columns, ", ")));
}

void check_names(const std::vector<Row>& rows, const std::string& file, std::string_view column,
                 std::string_view part_column) {
  if (rows.empty()) throw Error(fmt::format("{}: no rows below the header", file));
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> lines;
  for (const Row& row : rows) {
    const std::string& name = row.text(column);
    // A row of totals would be read as one huge node or pod.
    if (absl::EqualsIgnoreCase(name, "total") && !row.has(part_column))
      row.reject(column, "this looks like a row of totals; delete it");
    const std::string_view part = row.has(part_column) ? row.text(part_column) : std::string_view();
    const auto [first, is_new] = lines.emplace(std::pair<std::string_view, std::string_view>(name, part), row.line());
    if (!is_new) row.reject(column, fmt::format("'{}' is already on line {}", name, first->second));
  }
}

}  // namespace troupe::csv
