#include "runtime/history/run_reader.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "runtime/history/conditions.hpp"
#include "runtime/history/schema.hpp"

namespace troupe::history {
namespace {

Sql condition_of(const RunFilter& filter, const Database& database, const Spaces& spaces) {
  Sql sql;
  sql.text = "partition_name = " + sql.bind(filter.partition);
  if (!filter.application.empty()) sql.text += " and " + is_application(sql, filter.application);
  add_owner(sql, filter.queue, filter.user, filter.space);
  add_spaces(sql, spaces);
  const auto add_any = [&](const auto& choices, const auto& condition) {
    std::vector<std::string> conditions;
    conditions.reserve(choices.size());
    for (const auto& each : choices) conditions.push_back(condition(each));
    sql.text += fmt::format(" and ({})", fmt::join(conditions, " or "));
  };
  if (!filter.search.empty()) {
    add_any(std::array{"application", "queue", "user_name"},
            [&](const char* column) { return contains(sql, database, column, filter.search); });
  }
  if (!filter.outcomes.empty())
    add_any(filter.outcomes, [&](const std::string& outcome) { return "outcome = " + sql.bind(outcome); });
  if (filter.evicted) sql.text += *filter.evicted ? " and evicted > 0" : " and evicted = 0";
  // The `+ 0` keeps the database from the index on `ended`, which would have it sort nearly every run.
  if (filter.ended) sql.text += *filter.ended ? " and ended + 0 > 0" : " and ended = 0";
  if (filter.since != Time())
    sql.text += fmt::format(" and (ended + 0 = 0 or ended + 0 > {})", unix_nanos(filter.since));
  if (filter.before > 0) sql.text += fmt::format(" and id < {}", filter.before);
  return sql;
}

}  // namespace

std::vector<Run> RunReader::select(Sql condition) {
  condition.text = fmt::format("select {} from troupe_runs where {}", run_table.names(), condition.text);
  std::vector<Run> runs;
  database_.query(condition, run_table.width(), [&](Row row) { runs.push_back(read_run(row)); });
  return runs;
}

// One pass finds the page and counts, as a search may have to look at every run.
RunPage RunReader::list(const RunFilter& filter, std::int64_t offset, std::int64_t limit) {
  Sql sql = condition_of(filter, database_, spaces_);
  const std::int64_t most = offset + RunPage::most_counted;
  sql.text = fmt::format("select id from troupe_runs where {} order by id desc limit {}", sql.text, most + 1);
  RunPage page;
  std::vector<RunId> ids;
  database_.query(sql, 1, [&](Row row) {
    if (page.total >= offset && std::ssize(ids) < limit) ids.push_back(row.number());
    ++page.total;
  });
  page.has_more = page.total > most;
  page.total = std::min(page.total, most);
  if (!ids.empty()) page.runs = select({fmt::format("id in ({}) order by id desc", fmt::join(ids, ", "))});
  return page;
}

void RunReader::add_details(std::vector<Run>& runs) {
  if (runs.empty()) return;
  std::map<RunId, Run*> by_id;
  std::vector<RunId> ids;
  for (Run& run : runs) by_id[ids.emplace_back(run.id)] = &run;
  database_.query(
      {fmt::format("select {} from troupe_run_details where run in ({})", detail_table.names(), fmt::join(ids, ", "))},
      detail_table.width(), [&](Row row) {
        const RunId id = row.number();
        read_details(row, *by_id.at(id));
      });
}

std::optional<Run> RunReader::first_of(Sql condition) {
  condition.text += " limit 1";
  std::vector<Run> runs = select(std::move(condition));
  add_details(runs);
  return runs.empty() ? std::nullopt : std::optional(std::move(runs.front()));
}

std::optional<Run> RunReader::find(const std::string& partition, RunId id) {
  Sql sql = condition_of({partition}, database_, spaces_);
  sql.text += fmt::format(" and id = {}", id);
  return first_of(std::move(sql));
}

std::optional<Run> RunReader::find(const std::string& partition, const std::string& application, Time time) {
  const Sql of_application = condition_of({partition, application}, database_, spaces_);
  const auto first = [&](const std::string& rest) {
    return first_of({of_application.text + rest, of_application.parameters});
  };
  if (time != Time()) {
    // A browser's numbers cannot hold nanoseconds.
    const std::int64_t earliest = unix_nanos(time - std::chrono::microseconds(1));
    if (auto run = first(fmt::format(" and (ended + 0 = 0 or ended + 0 >= {}) order by id + 0", earliest))) return run;
  }
  return first(" order by ended + 0 = 0 desc, ended + 0 desc, id desc");
}

PodPage RunReader::pods_of(RunId run, bool only_evicted, std::int64_t offset, std::int64_t limit) {
  Sql from{fmt::format("from troupe_pods where run = {}{}", run, only_evicted ? " and cause <> ''" : "")};
  add_spaces(from, spaces_);
  PodPage page{.total = database_.number({"select count(*) " + from.text, from.parameters})};
  from.text =
      fmt::format("select {} {} order by number limit {} offset {}", pod_table.names(), from.text, limit, offset);
  database_.query(from, pod_table.width(), [&](Row row) { page.pods.push_back(read_pod(row)); });
  return page;
}

std::vector<EvictedPods> RunReader::evictions_of(RunId run) {
  constexpr std::size_t named = 3;
  std::vector<EvictedPods> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  Sql sql{fmt::format("select {} from troupe_pods where run = {} and cause <> ''", pod_table.names(), run)};
  add_spaces(sql, spaces_);
  sql.text += " order by number";
  database_.query(sql, pod_table.width(), [&](Row row) {
    const Pod pod = read_pod(row).pod;
    const PodEviction& eviction = *pod.eviction;
    const auto [place, is_new] = places.try_emplace(
        {eviction.application, eviction.application.empty() ? eviction.cause : eviction.queue}, groups.size());
    if (is_new) groups.push_back({.eviction = eviction, .node = pod.node, .time = pod.ended});
    EvictedPods& group = groups[place->second];
    ++group.count;
    if (group.names.size() < named) group.names.push_back(pod.name);
  });
  return groups;
}

std::map<std::string, std::int64_t> RunReader::endings_of(RunId run) {
  std::map<std::string, std::int64_t> endings;
  database_.query(
      {fmt::format("select ending, count(*) from troupe_pods where run = {} and part >= 0 group by ending", run)}, 2,
      [&](Row row) {
        std::int64_t& count = endings[row.text()];
        count = row.number();
      });
  return endings;
}

std::vector<FoundPod> RunReader::find_pods(const std::string& partition, const std::string& text, std::int64_t limit,
                                           bool is_exact) {
  const std::size_t slash = text.find('/');
  const std::string name = slash == std::string::npos ? text : text.substr(slash + 1);
  std::map<std::pair<RunId, std::int64_t>, FoundPod, std::greater<>> found;
  const auto search = [&](Sql sql) {
    if (slash != std::string::npos) sql.text += " and namespace = " + sql.bind(text.substr(0, slash));
    add_spaces(sql, spaces_);
    sql.text += " and (select partition_name from troupe_runs where id = run) = " + sql.bind(partition);
    sql.text = fmt::format(
        "select {}, (select application from troupe_runs where id = run) from troupe_pods where {} limit {}",
        pod_table.names(), sql.text, std::max<std::int64_t>(limit, 1000));
    database_.query(sql, pod_table.width() + 1, [&](Row row) {
      FoundPod each{read_pod(row), row.text()};
      const std::pair key{each.pod.run, -each.pod.pod.number};
      found.emplace(key, std::move(each));
    });
  };
  Sql at_the_start;
  at_the_start.text = "name >= " + at_the_start.bind(name);
  at_the_start.text += " and name <= " + at_the_start.bind(is_exact ? name : name + "\U0010FFFF");
  search(std::move(at_the_start));
  Sql anywhere;
  anywhere.text =
      "run in (select id from troupe_runs where ended = 0) and " + contains(anywhere, database_, "name", name);
  if (!is_exact) search(std::move(anywhere));
  std::vector<FoundPod> pods;
  for (auto each = found.begin(); each != found.end() && std::ssize(pods) < limit; ++each)
    pods.push_back(std::move(each->second));
  return pods;
}

Coverage coverage_of(Database& database) {
  Coverage coverage;
  database.query({"select since, runs_since, lost from troupe_writer"}, 3,
                 [&](Row row) { coverage = {row.time(), row.time(), row.number()}; });
  coverage.runs_since = std::max(coverage.runs_since, coverage.usage_since);
  return coverage;
}

}  // namespace troupe::history
