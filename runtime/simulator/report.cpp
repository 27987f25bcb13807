#include "runtime/simulator/report.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>
#include <set>

#include "runtime/base/json_writer.hpp"
#include "runtime/base/terminal_table.hpp"

namespace troupe::simulator {
namespace {

void write_figures(JsonWriter& json, const Report& report, const Figures& figures) {
  for (const Measure& measure : report.measures) {
    const double value = figures.*measure.figure;
    if (!measure.is_known(figures)) {
      json.key(measure.key).raw("null");
    } else if (measure.unit == Measure::Unit::Count) {
      json.field(measure.key, std::llround(value));
    } else {
      json.field(measure.key, std::round(value * 10'000) / 10'000);
    }
  }
}

void write_run(JsonWriter& json, const Report& report, const RunResult& run) {
  json.field("config", run.name);
  write_figures(json, report, run.overall);
  json.key("queues").object([&] {
    for (const auto& queue : run.queues)
      json.key(queue.first).object([&] { write_figures(json, report, queue.second); });
  });
  if (!run.users.empty()) {
    json.key("users").object([&] {
      for (const auto& user : run.users) json.key(user.first).object([&] { write_figures(json, report, user.second); });
    });
  }
  json.field("notes", run.notes);
}

// For the users who have used the most.
Report::Grid waits_by_user(const Report& report) {
  constexpr std::size_t most_users = 20;
  std::vector<std::pair<std::string, Figures>> users(report.runs.front().users.begin(),
                                                     report.runs.front().users.end());
  std::ranges::stable_sort(users, std::greater{},
                           [](const auto& each) { return std::max(each.second.cpu_use, each.second.gpu_use); });
  users.resize(std::min(users.size(), most_users));
  const Measure& mean_wait = *std::ranges::find(report.measures, &Figures::mean_wait, &Measure::figure);
  Report::Grid grid{{"Mean wait, the heaviest user first"}};
  for (const RunResult& run : report.runs) grid.front().push_back(run.name);
  for (const auto& [name, figures] : users) {
    auto& row = grid.emplace_back(1, name);
    for (const RunResult& run : report.runs) row.push_back(mean_wait.text(run.users.at(name)));
  }
  return grid;
}

}  // namespace

std::vector<Report::Grid> Report::grids() const {
  std::vector<Grid> grids;
  const auto add = [&](const std::string& heading, const auto& figures_in) {
    Grid& grid = grids.emplace_back(Grid{{heading}});
    for (const RunResult& run : runs) grid.front().push_back(run.name);
    for (const Measure& measure : measures) {
      auto& row = grid.emplace_back(1, std::string(measure.title));
      for (const RunResult& run : runs) row.push_back(figures_in(run) ? measure.text(*figures_in(run)) : "-");
    }
  };
  add("All jobs", [](const RunResult& run) { return &run.overall; });
  std::set<std::string> paths;
  for (const RunResult& run : runs) {
    for (const auto& [path, figures] : run.queues) paths.insert(path);
  }
  if (paths.size() == 1) {
    grids.front().front().front() += " (" + *paths.begin() + ")";
    paths.clear();
  }
  for (const std::string& path : paths) {
    add(path, [&](const RunResult& run) { return run.queues.contains(path) ? &run.queues.at(path) : nullptr; });
  }
  if (runs.front().users.size() > 1) grids.push_back(waits_by_user(*this));
  return grids;
}

std::vector<std::string> Report::notes() const {
  std::vector<std::string> notes;
  for (const RunResult& run : runs) {
    for (const std::string& note : run.notes) {
      const bool is_common = std::all_of(runs.begin(), runs.end(), [&](const RunResult& each) {
        return std::find(each.notes.begin(), each.notes.end(), note) != each.notes.end();
      });
      if (!is_common) notes.push_back(run.name + ": " + note);
      if (is_common && &run == &runs.front()) notes.push_back(note);
    }
  }
  return notes;
}

void print_text(const Report& report, std::ostream& out) {
  print_line(report.workload, out);
  for (const Report::Grid& grid : report.grids()) {
    std::vector<Table::Column> columns;
    for (const std::string& title : grid.front()) columns.push_back({title, Table::Align::Right});
    columns.front().align = Table::Align::Left;
    Table table(std::move(columns));
    for (auto row = grid.begin() + 1; row != grid.end(); ++row) table.add(*row);
    table.print(out << '\n');
  }
  const std::vector<std::string> notes = report.notes();
  if (!notes.empty()) out << '\n';
  for (const std::string& note : notes) print_line(note, out);
}

std::string as_json(const Report& report) {
  JsonWriter json;
  json.object([&] {
    if (report.runs.size() == 1) {
      write_run(json, report, report.runs.front());
    } else {
      json.key("runs").objects(report.runs, [&](const RunResult& run) { write_run(json, report, run); });
    }
  });
  return json.take();
}

}  // namespace troupe::simulator
