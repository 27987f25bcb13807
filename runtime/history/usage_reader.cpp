#include "runtime/history/usage_reader.hpp"

#include <fmt/format.h>

#include "runtime/history/conditions.hpp"

namespace troupe::history {
namespace {

std::int64_t unix_seconds(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}
std::int64_t rounded_down(std::int64_t seconds, std::int64_t grain) { return seconds / grain * grain; }
std::int64_t rounded_up(std::int64_t seconds, std::int64_t grain) { return rounded_down(seconds + grain - 1, grain); }

const char* column_of(UsageBy by) {
  return std::array{"queue", "user_name", "namespace"}.at(static_cast<std::size_t>(by));
}

}  // namespace

UsageReader::UsageReader(Database& database, const Retention& retention, UsageFilter filter, Time now)
    : database_(database),
      retention_(retention),
      filter_(std::move(filter)),
      now_(now),
      is_open_ended_(filter_.since <= now && now <= filter_.until) {
  const std::int64_t oldest = retention.first_kept(grains.front(), now);
  const auto edge = [&](Time time) {
    return std::max(rounded_down(unix_seconds(time), finest_grain_at(time)), oldest);
  };
  from_ = edge(std::min(filter_.since, now));
  to_ = is_open_ended_ ? unix_seconds(now) + 1 : std::max(edge(std::min(filter_.until, now)), from_);
  filter_.since = Time(std::chrono::seconds(from_));
  filter_.until = is_open_ended_ ? now : Time(std::chrono::seconds(to_));
}

std::int64_t UsageReader::finest_grain_at(Time time) const {
  std::int64_t finest = grains.front();
  for (const std::int64_t grain : grains) {
    if (unix_seconds(time) >= retention_.first_kept(grain, now_)) finest = grain;
  }
  return finest;
}

void UsageReader::cover(std::int64_t from, std::int64_t to, std::size_t level,
                        std::vector<std::string>& statements) const {
  if (from >= to || level == grains.size()) return;
  const std::int64_t grain = grains.at(level);
  const std::int64_t first = rounded_up(from, grain);
  const std::int64_t end = rounded_down(to, grain);
  if (first >= end) {
    cover(from, to, level + 1, statements);
    return;
  }
  statements.push_back(
      fmt::format("select start, series, seconds from troupe_usage where grain = {} and start >= {} and start < {}",
                  grain, first, end));
  cover(from, first, level + 1, statements);
  cover(end, to, level + 1, statements);
}

// The rows that hold the present are up to date, so a window that is open ends with whole ones.
std::string UsageReader::rows(std::size_t level) const {
  std::vector<std::string> statements{"select start, series, seconds from troupe_usage where false"};
  cover(from_, is_open_ended_ ? rounded_up(to_, grains.at(level)) : to_, level, statements);
  return fmt::format("({}) as counted", fmt::join(statements, " union all "));
}

Sql UsageReader::owners() const {
  Sql sql;
  sql.text = "partition_name = " + sql.bind(filter_.partition);
  add_owner(sql, filter_.queue, filter_.user, filter_.space);
  add_spaces(sql, filter_.spaces);
  return sql;
}

std::map<std::string, std::map<std::string, double>> UsageReader::totals() {
  Sql sql = owners();
  sql.text = fmt::format(
      "select {}, resource, total from (select series, sum(seconds) as total from {} group by series) as totals "
      "join troupe_series on id = series where {}",
      column_of(filter_.by), rows(0), sql.text);
  std::map<std::string, std::map<std::string, double>> totals;
  database_.query(sql, 3, [&](Row row) {
    auto& of_name = totals[row.text()];
    double& total = of_name[row.text()];
    total += row.real();
  });
  return totals;
}

UsageSeries UsageReader::series(const std::string& type) {
  constexpr std::int64_t most_steps = 200;
  std::size_t level = 0;
  while (level + 1 < grains.size() && grains.at(level + 1) >= finest_grain_at(filter_.since) &&
         (to_ - from_) / grains.at(level + 1) < most_steps) {
    ++level;
  }
  const std::int64_t step = grains.at(level);
  UsageSeries series{rounded_down(from_, step), step};
  const auto steps = static_cast<std::size_t>((rounded_up(to_, step) - series.first) / step);
  Sql sql = owners();
  sql.text = fmt::format("select {}, start, seconds from {} join troupe_series on id = series where {} and resource = ",
                         column_of(filter_.by), rows(level), sql.text);
  sql.text += sql.bind(type);
  database_.query(sql, 3, [&](Row row) {
    std::vector<double>& of_name = series.seconds.try_emplace(row.text(), steps).first->second;
    double& total = of_name.at(static_cast<std::size_t>((row.number() - series.first) / step));
    total += row.real();
  });
  return series;
}

}  // namespace troupe::history
