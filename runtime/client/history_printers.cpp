#include "runtime/client/history_printers.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/base/csv/cells.hpp"
#include "runtime/client/printers.hpp"
#include "runtime/wording/device_words.hpp"

namespace troupe::client {
namespace {

constexpr double seconds_an_hour = 3600;

struct UsageColumn {
  std::string type;
  std::string title;
  double unit = 1;

  double hours_in(const Json& row) const { return row.at("seconds").value(type, 0.0) / unit / seconds_an_hour; }
};

std::vector<UsageColumn> columns_of(const Json& rows) {
  Json types = Json::object();
  for (const Json& row : rows) types.update(row.at("seconds"));
  std::vector<UsageColumn> columns;
  for (const std::string& type : types_in_order(types)) {
    const std::string plain = type.substr(0, type.find('@'));
    if (plain == "memory" || plain == "ephemeral-storage" || plain.starts_with("hugepages-")) {
      columns.push_back({type, type + " GiB hours", 1 << 30});
    } else {
      columns.push_back({type, type_label(type) + " hours", plain == "vcore" ? 1000.0 : 1.0});
    }
  }
  return columns;
}

// With at least three significant digits, and never an exponent.
std::string hours_text(double hours) {
  constexpr int most_decimals = 6;
  if (hours <= 0) return "-";
  return fmt::format("{:.{}f}", hours,
                     std::clamp(2 - static_cast<int>(std::floor(std::log10(hours))), 0, most_decimals));
}

std::string ago(const Json& run, const char* field, std::int64_t now) {
  return run.contains(field) ? time_between(run.at(field), now) + " ago" : "-";
}

void print_sentences(const Json& sentences, std::ostream& out) {
  for (const Json& each : sentences) print_line(each, out);
}

void print_other_runs(const Json& run, std::int64_t now, std::ostream& out) {
  if (run.at("otherRuns").empty()) return;
  out << "\nOther runs under this ID, which --run explains:\n";
  print_runs(run.at("otherRuns"), now, out);
}

void print_pods(const Json& list, std::ostream& out) {
  Table table({{"POD"}, {"NODE"}, {"WAITED", Table::Align::Right}, {"RAN", Table::Align::Right}, {"END"}}, "  ");
  for (const Json& pod : list.at("items")) {
    const auto between = [&](const char* from, const char* to) {
      return pod.contains(from) && pod.contains(to) ? time_between(pod.at(from), pod.at(to)) : "-";
    };
    table.add({pod.at("pod").get<std::string>() + (pod.at("placeholder") ? " (placeholder)" : ""),
               pod.value("nodeID", "-"),
               between("requestTime", pod.contains("allocationTime") ? "allocationTime" : "endTime"),
               between("allocationTime", "endTime"), pod.value("ending", "-")});
  }
  if (!list.at("items").empty()) table.print(out << '\n');
  const std::int64_t others = list.at("total").get<std::int64_t>() - std::ssize(list.at("items"));
  if (others > 0) out << fmt::format("  and {} more; a higher --limit shows them\n", others);
}

}  // namespace

std::string utc_text(std::int64_t time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixNanos(time), absl::UTCTimeZone());
}

void print_runs(const Json& runs, std::int64_t now, std::ostream& out) {
  constexpr auto to_the_right = Table::Align::Right;
  Table table({{"RUN"},
               {"APPLICATION"},
               {"QUEUE"},
               {"USER"},
               {"OUTCOME"},
               {"SUBMITTED", to_the_right},
               {"WAITED", to_the_right},
               {"RAN", to_the_right},
               {"PODS", to_the_right},
               {"PREEMPTED", to_the_right}});
  for (const Json& run : runs) {
    const std::int64_t end =
        run.contains("finishedTime") ? run.value("stopTime", run.at("finishedTime").get<std::int64_t>()) : now;
    table.add({run.at("id").dump(), run.at("applicationID"), run.at("queueName"), run.at("user"), run.at("outcome"),
               ago(run, "submissionTime", now), time_between(run.at("submissionTime"), run.value("startTime", end)),
               run.contains("startTime") ? time_between(run.at("startTime"), end) : "-", run.at("pods").dump(),
               run.at("evicted").dump()});
  }
  table.print(out);
}

void print_run(const Json& run, std::int64_t now, std::ostream& out) {
  const std::string outcome = run.at("outcome");
  const std::string name = run.at("applicationID");
  const std::string when = ago(run, "finishedTime", now);
  const std::string where =
      fmt::format("in {}, as {}", run.at("queueName").get<std::string>(), run.at("user").get<std::string>());
  if (outcome == "rejected") {
    print_line(fmt::format("{} was rejected {}: {}", name, when, run.value("cause", "")), out);
  } else {
    print_line(outcome == "active"
                   ? fmt::format("{} has not been seen to end. It was submitted {}.", name, where)
                   : fmt::format("{} {} {}, {}.", name, outcome == "completed" ? "completed" : "ended", when, where),
               out);
    print_sentences(run.at("account"), out);
  }
  print_pods(run.at("podList"), out);
  print_other_runs(run, now, out);
}

void print_past(const Json& run, std::int64_t now, std::ostream& out) {
  if (run.at("evicted") != 0) out << '\n';
  for (const Json& each : run.at("evictions")) print_line(each.at("message"), out);
  print_other_runs(run, now, out);
}

void print_usage(const Json& usage, const std::string& by, std::ostream& out) {
  const std::vector<UsageColumn> amounts = columns_of(usage.at("items"));
  std::vector<Table::Column> columns{{absl::AsciiStrToUpper(by)}};
  for (const UsageColumn& each : amounts) columns.push_back({each.title, Table::Align::Right});
  Table table(std::move(columns));
  for (const Json& row : usage.at("items")) {
    const std::string name = row.at(by);
    std::vector<std::string> cells{name.empty() ? "(none)" : name};
    for (const UsageColumn& each : amounts) cells.push_back(hours_text(each.hours_in(row)));
    table.add(cells);
  }
  table.print(out);
}

std::string usage_csv(const Json& usage, const std::string& by) {
  const std::vector<UsageColumn> amounts = columns_of(usage.at("items"));
  std::vector<std::string> cells{by, "since", "until"};
  for (const UsageColumn& each : amounts) cells.push_back(csv::kept_as_text(each.title));
  std::string text = csv::line_of(cells);
  for (const Json& row : usage.at("items")) {
    cells = {csv::kept_as_text(escape_for_terminal(row.at(by).get<std::string>())), utc_text(usage.at("since")),
             utc_text(usage.at("until"))};
    for (const UsageColumn& each : amounts) cells.push_back(fmt::format("{:.6f}", each.hours_in(row)));
    text += csv::line_of(cells);
  }
  return text;
}

std::vector<std::string> notes_on_history(const Json& history, std::int64_t wanted) {
  std::vector<std::string> notes;
  const std::int64_t since = history.at("since");
  if (history.at("store") == "memory") {
    notes.push_back(fmt::format("The scheduler has no --history, so it counts only since {}, and forgets at a restart.",
                                utc_text(since)));
  } else if (since > wanted) {
    notes.push_back(fmt::format("The history begins at {}.", utc_text(since)));
  }
  if (history.contains("error")) {
    notes.push_back(fmt::format("warning: what has happened since {} is not stored yet: {}",
                                utc_text(history.at("failingSince")), history.at("error").get<std::string>()));
  }
  if (const std::int64_t lost = history.at("lost"); lost > 0)
    notes.push_back(
        fmt::format("warning: {} runs and pods were lost while the store was away. Their usage is counted.", lost));
  return notes;
}

}  // namespace troupe::client
