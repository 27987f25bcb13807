#include "bench/openb_trace.hpp"

#include <map>

#include <absl/strings/match.h>
#include <fmt/core.h>

#include "runtime/csv/table.hpp"

namespace troupe::bench {
namespace {

// Far above any machine, and low enough for sums in bytes not to overflow.
constexpr std::int64_t largest_amount = 100'000'000;
constexpr std::int64_t whole_gpu = 1000;

// The first of `columns` is a name that no two rows may share.
std::vector<csv::Row> read_named_rows(const std::string& file, const std::vector<std::string>& columns) {
  std::vector<csv::Row> rows = csv::read_table(file, columns);
  if (rows.empty()) throw csv::Error(fmt::format("{}: no rows below the header", file));
  std::map<std::string, std::size_t> lines;
  for (const csv::Row& row : rows) {
    // It would pass for one huge node or pod.
    if (absl::EqualsIgnoreCase(row.text(columns.front()), "total"))
      row.reject(columns.front(), "this looks like a row of totals; delete it");
    const auto [first, is_new] = lines.emplace(row.text(columns.front()), row.line());
    if (!is_new) row.reject(columns.front(), fmt::format("'{}' is already on line {}", first->first, first->second));
  }
  return rows;
}

Size size_of(const csv::Row& row, std::int64_t gpu) {
  return {.vcore = row.whole_number("cpu_milli", largest_amount),
          .memory = row.whole_number("memory_mib", largest_amount) * mib,
          .gpu = gpu};
}

}  // namespace

OpenbTrace read_openb_trace(const std::string& nodes_file, const std::string& pods_file) {
  OpenbTrace trace;
  for (const csv::Row& row : read_named_rows(nodes_file, {"sn", "cpu_milli", "memory_mib", "gpu"})) {
    const Size capacity = size_of(row, row.whole_number("gpu", largest_amount) * whole_gpu);
    trace.nodes.push_back({.id = row.text("sn"), .capacity = capacity});
  }
  for (const csv::Row& row : read_named_rows(pods_file, {"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"})) {
    const Size size =
        size_of(row, row.whole_number("num_gpu", largest_amount) * row.whole_number("gpu_milli", whole_gpu));
    if (size == Size{}) row.reject("cpu_milli", "the pod asks for no CPU, memory or GPU");
    trace.pods.push_back({.key = row.text("name"), .size = size});
  }
  return trace;
}

}  // namespace troupe::bench
