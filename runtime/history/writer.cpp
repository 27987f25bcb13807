#include "runtime/history/writer.hpp"

#include <map>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "runtime/history/schema.hpp"
#include "runtime/history/stored_rows.hpp"

namespace troupe::history {
namespace {

constexpr std::int64_t runs_a_prune = 2000;

// `update` is what happens to a row whose key is taken; if it is empty, the row is replaced.
void store(Database& database, const Table& table, const Rows& rows, std::string update = {}) {
  std::vector<std::string> values;
  std::vector<std::string> keys;
  std::vector<std::string> replacements;
  for (const absl::string_view column :
       absl::StrSplit(absl::string_view(table.columns.data(), table.columns.size()), ' ')) {
    const std::pair<std::string, std::string> name_and_type = absl::StrSplit(column, ':');
    const auto& [name, type] = name_and_type;
    values.push_back(fmt::format("cast(value->>{} as {})", values.size(), type));
    if (keys.size() < table.keys) {
      keys.push_back(name);
    } else {
      replacements.push_back(fmt::format("{0} = excluded.{0}", name));
    }
  }
  if (update.empty()) update = fmt::format("update set {}", fmt::join(replacements, ", "));
  const std::string statement =
      fmt::format("insert into {} ({}) select {} from {} where true on conflict ({}) do {}", table.name, table.names(),
                  fmt::join(values, ", "), database.is_postgres() ? "jsonb_array_elements(:p1)" : "json_each(:p1)",
                  fmt::join(keys, ", "), update);
  for (std::string& text : rows.texts()) database.execute({statement, {std::move(text)}});
}

std::vector<OpenRun> open_runs(Database& database, Time swept) {
  std::map<RunId, OpenRun> runs;
  const auto select = [&](const Table& table, std::string_view condition, absl::FunctionRef<void(Row)> take) {
    database.query({fmt::format("select {} from {} where {}", table.names(), table.name, condition)}, table.width(),
                   take);
  };
  select(run_table, "ended = 0", [&](Row row) {
    Run run = read_run(row);
    const RunId id = run.id;
    runs[id].run = std::move(run);
  });
  constexpr std::string_view of_an_open_run = "run in (select id from troupe_runs where ended = 0)";
  select(detail_table, of_an_open_run, [&](Row row) {
    const RunId id = row.number();
    read_details(row, runs.at(id).run);
  });
  select(pod_table, fmt::format("ended = 0 and {}", of_an_open_run), [&](Row row) {
    auto [run, pod, ending] = read_pod(row);
    if (pod.part >= std::ssize(runs.at(run).run.parts)) return;  // somebody has deleted the run's details
    if (pod.is_stored_as_missing) {
      pod.missing_since = std::max(pod.counted, pod.asked);
    } else {
      pod.counted = std::max(pod.counted, swept);
    }
    runs.at(run).pods.push_back(std::move(pod));
  });
  std::vector<OpenRun> list;
  list.reserve(runs.size());
  for (auto& [id, run] : runs) list.push_back(std::move(run));
  return list;
}

}  // namespace

void Writer::prepare(Database& database, Time began) {
  database.transaction([&] {
    migrate(database);
    database.execute({fmt::format("update troupe_writer set since = {} where since = 0", unix_nanos(began))});
  });
}

Inheritance Writer::take_over(Database& database) {
  Inheritance inheritance;
  Time swept;
  database.transaction([&] {
    database.execute({"update troupe_writer set term = term + 1, batch = 0"});
    database.query({"select term, since, alive, swept from troupe_writer"}, 4, [&](Row row) {
      term_ = row.number();
      const Time since = row.time();
      const Time alive = std::max(since, row.time());
      if (term_ > 1) inheritance.alive = alive;
      swept = row.time();
    });
    inheritance.last_id = database.number({"select max(id) from troupe_runs"});
    inheritance.runs = open_runs(database, swept);
  });
  return inheritance;
}

void Writer::write(Database& database, const Batch& batch) {
  bool is_displaced = false;
  database.transaction([&] {
    const std::int64_t changed = database.execute({fmt::format(
        "update troupe_writer set batch = {0} + 1, alive = {1}, swept = {2}, lost = lost + {3}, "
        "runs_since = case when runs_since < {4} then {4} else runs_since end where term = {5} and batch <= {0}",
        batches_, unix_nanos(batch.alive), unix_nanos(batch.swept), batch.lost, unix_nanos(batch.forgotten), term_)});
    if (changed == 0) {
      is_displaced = database.number({"select term from troupe_writer"}) > term_;
      return;
    }
    store(database, run_table, batch.runs);
    store(database, detail_table, batch.details);
    store(database, pod_table, batch.pods);
    store(database, series_table, batch.series, "nothing");
    store(database, usage_table, batch.usage, "update set seconds = troupe_usage.seconds + excluded.seconds");
  });
  if (is_displaced) throw Displaced();
  ++batches_;
}

bool Writer::prune(Database& database, Time now) {
  bool has_more = false;
  database.transaction([&] {
    has_more = prune_runs(database, now);
    for (const std::int64_t grain : grains) {
      const std::int64_t deleted = database.execute({fmt::format(
          "delete from troupe_usage where grain = {} and start < {}", grain, retention_.first_kept(grain, now))});
      if (grain != grains.front() || deleted == 0) continue;
      database.execute(
          {fmt::format("delete from troupe_series where id in (select id from troupe_series except select series from "
                       "troupe_usage where grain = {})",
                       grain)});
    }
  });
  return has_more;
}

bool Writer::prune_runs(Database& database, Time now) const {
  std::int64_t edge = unix_nanos(now) - std::min(retention_.runs.count(), unix_nanos(now));
  if (retention_.most_runs > 0) {
    edge = std::max(edge,
                    database.number({fmt::format("select ended from troupe_runs order by ended desc limit 1 offset {}",
                                                 retention_.most_runs)}));
  }
  const std::string old = fmt::format(
      "select id from troupe_runs where ended > 0 and ended <= {} order by ended, id limit {}", edge, runs_a_prune);
  database.execute({fmt::format("delete from troupe_pods where run in ({})", old)});
  database.execute({fmt::format("delete from troupe_run_details where run in ({})", old)});
  const std::int64_t deleted = database.execute({fmt::format("delete from troupe_runs where id in ({})", old)});
  database.execute({fmt::format("update troupe_writer set runs_since = {0} where runs_since < {0}", edge)});
  // A service may run for years, and replace its pods all the time.
  database.execute({fmt::format(
      "delete from troupe_pods where run in (select id from troupe_runs where ended = 0) and ended > 0 and ended <= {}",
      edge)});
  const std::int64_t excess =
      retention_.most_pods == 0
          ? 0
          : database.number({"select count(*) from troupe_pods where ended > 0"}) - retention_.most_pods;
  if (excess > 0) {
    database.execute(
        {fmt::format("delete from troupe_pods where (run, number) in "
                     "(select run, number from troupe_pods where ended > 0 order by ended limit {})",
                     excess)});
  }
  return deleted == runs_a_prune;
}

}  // namespace troupe::history
