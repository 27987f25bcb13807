#include "runtime/simulator/simulate.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "runtime/base/csv/file.hpp"
#include "runtime/base/terminal_table.hpp"
#include "runtime/simulator/report.hpp"

namespace troupe::simulator {
namespace {

constexpr std::size_t max_configs = 4;

// A terminal gets one line that is redrawn, and a log a line for each quarter.
class ProgressBar {
 public:
  ProgressBar(std::ostream& out, bool is_terminal, const std::string& name, std::size_t total)
      : out_(out), is_terminal_(is_terminal), name_(escape_for_terminal(name)), total_(total) {}

  void show(std::size_t done) {
    constexpr std::size_t width = 25;
    const std::size_t percent = done * 100 / total_;
    if (percent < next_) return;
    next_ = is_terminal_ ? percent + 1 : percent / 25 * 25 + 25;
    out_ << fmt::format("{}[{:{}}] {:3}%  {} of {} jobs  {:.24}{}", is_terminal_ ? "\r" : "",
                        std::string(done * width / total_, '#'), width, percent, done, total_, name_,
                        is_terminal_ ? "" : "\n")
         << std::flush;
  }

  void end() { out_ << (is_terminal_ ? "\r\033[K" : "") << std::flush; }

 private:
  std::ostream& out_;
  bool is_terminal_;
  std::string name_;
  std::size_t total_;
  std::size_t next_ = 0;
};

Workload read_workload(const Options& options) {
  if (!options.swf.empty()) return parse_swf(csv::read_file(options.swf), options.swf);
  if (options.jobs.empty()) throw std::invalid_argument("give a workload: --swf FILE, or --nodes FILE and --jobs FILE");
  const std::string nodes = csv::read_file(options.nodes);
  return parse_tables(nodes, options.nodes, csv::read_file(options.jobs), options.jobs);
}

Properties default_properties(const Options& options) {
  Properties properties;
  if (options.backfill || !options.swf.empty() || options.configs.empty()) properties["gang.placement"] = "whole";
  if (options.backfill) properties["backfill"] = "enabled";
  return properties;
}

std::vector<Policy> policies_for(const Options& options, const Workload& workload) {
  std::vector<Policy> policies = load_policies(options.configs, default_properties(options), workload.capacity());
  if (options.half_life == Duration()) return policies;
  std::vector<Policy> pairs;
  for (const Policy& policy : policies) {
    for (const Duration half_life : {Duration(), options.half_life}) pairs.push_back(with_half_life(policy, half_life));
  }
  return pairs;
}

void write_page(const std::string& file, const std::string& html, std::ios::openmode mode) {
  std::ofstream stream(file, mode);
  if (!(stream << html << std::flush)) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", file, std::generic_category().message(errno)));
  }
}

// Checks the report's file before the runs, which may be long.
void check_report_file(const Options& options) {
  std::vector<std::string> inputs = options.configs;
  inputs.insert(inputs.end(), {options.swf, options.nodes, options.jobs});
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, options.report, absent)) {
      throw std::invalid_argument(fmt::format("the report would overwrite the input {}", input));
    }
  }
  write_page(options.report, {}, std::ios::app);
}

Report run_all(const Options& options, std::ostream& log, bool log_is_terminal) {
  if (options.configs.size() > max_configs) throw std::invalid_argument("at most four configurations can be compared");
  if (options.half_life > Duration() && options.configs.size() > max_configs / 2)
    throw std::invalid_argument("at most two configurations can be compared with --fair-share");
  Workload workload = read_workload(options);
  arrange_arrivals(workload, options.arrival_scale);
  const std::vector<Policy> policies = policies_for(options, workload);
  const bool by_user = std::ranges::any_of(policies, &Policy::shares_fairly);
  if (!options.report.empty()) check_report_file(options);
  Report report{fmt::format("{} jobs on {} nodes, with submit times multiplied by {}.", workload.jobs.size(),
                            workload.machines.size(), options.arrival_scale),
                measures_for(workload.capacity())};
  for (const Policy& policy : policies) {
    ProgressBar bar(log, log_is_terminal, policy.name, workload.jobs.size());
    const Outcome outcome =
        replay(workload, policy, options.gangs, options.scheduler, [&](std::size_t done) { bar.show(done); });
    bar.end();
    report.runs.push_back(sum_up(workload, policy, outcome, by_user));
  }
  return report;
}

}  // namespace

int simulate(const Options& options, std::ostream& out, std::ostream& log, bool log_is_terminal) {
  try {
    const Report report = run_all(options, log, log_is_terminal);
    if (options.json) {
      out << as_json(report) << '\n';
    } else {
      print_text(report, out);
    }
    if (!options.report.empty()) write_page(options.report, as_html(report), std::ios::trunc);
    if (std::all_of(report.runs.begin(), report.runs.end(), [](const RunResult& run) { return run.waits.empty(); })) {
      throw std::runtime_error("no job finished. " + report.notes().back());
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    for (const absl::string_view line : absl::StrSplit(failure.what(), '\n', absl::SkipEmpty())) {
      log << "troupe: " << escape_for_terminal({line.data(), line.size()}) << '\n';
    }
    return EXIT_FAILURE;
  }
}

}  // namespace troupe::simulator
