#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "messages/names.hpp"
#include "runtime/base/csv/records.hpp"
#include "runtime/base/csv/table.hpp"
#include "runtime/base/unicode.hpp"
#include "runtime/simulator/workload.hpp"

namespace troupe::simulator {
namespace {

// The format numbers its fields from 1.
enum class SwfField : std::uint8_t {
  Number = 1,
  Submit = 2,
  Run = 4,
  Processors = 5,
  RequestedProcessors = 8,
  RequestedTime = 9,
  Status = 11,
  User = 12,
  Group = 13,
  Queue = 15,
};

class SwfRow {
 public:
  static constexpr std::size_t fields = 18;

  SwfRow(const std::string& file, std::size_t line, absl::string_view text)
      : file_(file), line_(line), cells_(absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    if (cells_.size() < fields) {
      reject(cells_.size() + 1, fmt::format("a job has {} fields between spaces, not {}; a comment starts with ';'",
                                            fields, cells_.size()));
    }
  }

  bool has_extra_fields() const { return cells_.size() > fields; }

  // A field's value, or nothing if it is negative, which the format uses for unknown.
  std::optional<double> number(SwfField field, std::int64_t largest) const {
    const auto column = static_cast<std::size_t>(field);
    const absl::string_view text = cells_[column - 1];
    double value = 0;
    if (!absl::SimpleAtod(text, &value) || !std::isfinite(value) || value > static_cast<double>(largest)) {
      reject(column, fmt::format("{} is not a number of at most {}", excerpt({text.data(), text.size()}), largest));
    }
    return value < 0 ? std::nullopt : std::optional(value);
  }

  std::optional<std::int64_t> count(SwfField field, std::int64_t largest = max_clock_seconds) const {
    const auto value = number(field, largest);
    if (value && *value != std::floor(*value)) reject(static_cast<std::size_t>(field), "it must be a whole number");
    return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
  }

  std::optional<Duration> time(SwfField field, std::int64_t largest) const {
    const auto value = number(field, largest);
    if (!value) return std::nullopt;
    return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(*value));
  }

 private:
  [[noreturn]] void reject(std::size_t column, const std::string& problem) const {
    throw csv::Error(fmt::format("{}, line {}, column {}: {}", file_, line_, column, problem));
  }

  const std::string& file_;
  std::size_t line_;
  std::vector<absl::string_view> cells_;
};

// A checkpointed job has one line for the whole, and more with these statuses for its parts.
bool is_part_of_a_job(const SwfRow& row) {
  const std::int64_t status = row.count(SwfField::Status).value_or(1);
  return status >= 2 && status <= 4;
}

std::optional<Job> job_of(const SwfRow& row, const Shape& processor) {
  using enum SwfField;
  const auto submit = row.time(Submit, max_clock_seconds);
  const auto run = row.time(Run, max_span_seconds);
  std::int64_t processors = row.count(Processors, max_members).value_or(0);
  if (processors == 0) processors = row.count(RequestedProcessors, max_members).value_or(0);
  if (!submit || !run || processors == 0) return std::nullopt;
  Job job{.name = std::to_string(row.count(Number).value_or(0)),
          .user = {"nobody"},
          .submit = *submit,
          .groups = {{only_task_group, processor, static_cast<std::uint32_t>(processors), *run}},
          .is_gang = true};
  if (const auto limit = row.time(RequestedTime, max_clock_seconds); limit > Duration()) job.limit = limit;
  if (const auto user = row.count(User)) job.user.name = fmt::format("user{}", *user);
  if (const auto group = row.count(Group)) {
    job.user.groups = {fmt::format("group{}", *group)};
    job.tags.emplace_back("group", job.user.groups.front());
  }
  if (const auto queue = row.count(Queue)) job.tags.emplace_back("queue", fmt::format("queue{}", *queue));
  return job;
}

}  // namespace

Workload parse_swf(std::string_view bytes, const std::string& file) {
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw csv::Error(fmt::format("{}: {}", file, undecodable_text));
  const RE2 size_comment(R"((?i)^[;\s]*max(procs|nodes)\s*:\s*(\d+)(?:\s|$))", RE2::Latin1);
  const auto processor = std::make_shared<const Resources>(Resources{{ResourceType::Vcore, 1000}});
  Workload workload;
  std::map<std::string, std::int64_t> sizes;
  std::size_t left_out = 0;
  bool has_extra_fields = false;
  std::string_view rest = *text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string line(absl::StripAsciiWhitespace(std::string(csv::take_line(rest))));
    std::string key;
    std::int64_t size = 0;
    if (RE2::PartialMatch(line, size_comment, &key, &size)) sizes.emplace(lower_case(key), size);
    if (line.empty() || line.front() == ';') continue;
    const SwfRow row(file, number, line);
    has_extra_fields |= row.has_extra_fields();
    if (is_part_of_a_job(row)) continue;
    std::optional<Job> job = job_of(row, processor);
    if (job) workload.jobs.push_back(std::move(*job));
    left_out += job ? 0 : 1;
  }
  const std::int64_t processors = sizes.contains("procs") ? sizes["procs"] : sizes["nodes"];
  if (processors < 1 || processors > max_nodes) {
    throw csv::Error(fmt::format("{}: the header needs a line '; MaxProcs: N', with N from 1 to {}", file, max_nodes));
  }
  if (workload.jobs.empty()) throw csv::Error(fmt::format("{}: no job has a submit time, a run time and a size", file));
  for (std::int64_t index = 0; index < processors; ++index) {
    workload.machines.push_back({fmt::format("p{:06}", index), processor});
  }
  if (has_extra_fields)
    workload.notes.push_back(fmt::format("The fields after the {}th are not used.", SwfRow::fields));
  if (left_out > 0) {
    workload.notes.push_back(
        fmt::format("Left out for want of a submit time, a run time or a size: {} jobs.", left_out));
  }
  return workload;
}

}  // namespace troupe::simulator
