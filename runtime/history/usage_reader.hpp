#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/history/database.hpp"
#include "runtime/history/retention.hpp"
#include "runtime/history/spaces.hpp"

namespace troupe::history {

enum class UsageBy : std::uint8_t { Queue, User, Namespace };

struct UsageFilter {
  std::string partition;
  UsageBy by = UsageBy::Queue;
  Time since;
  Time until;
  std::string queue;  // or below it; these three select all if they are empty
  std::string user;
  std::string space;
  Spaces spaces;
};

// Usage over time, for one type.
struct UsageSeries {
  std::int64_t first = 0;  // the start of the first step, in seconds since 1970
  std::int64_t step = 0;
  std::map<std::string, std::vector<double>> seconds;  // by name, for each step
};

// Adds up the usage in one window of time.
class UsageReader {
 public:
  // The window's edges move back to the minute, hour or day by which usage of that age is kept.
  UsageReader(Database& database, const Retention& retention, UsageFilter filter, Time now);

  Time since() const { return filter_.since; }
  Time until() const { return filter_.until; }
  // Amounts times seconds, by name and type.
  std::map<std::string, std::map<std::string, double>> totals();
  UsageSeries series(const std::string& type);

 private:
  std::int64_t finest_grain_at(Time time) const;
  // Selects rows of `grains[level]` and finer that cover the span once, each as a statement of its own.
  void cover(std::int64_t from, std::int64_t to, std::size_t level, std::vector<std::string>& statements) const;
  std::string rows(std::size_t level) const;
  Sql owners() const;

  Database& database_;
  Retention retention_;
  UsageFilter filter_;
  Time now_;
  std::int64_t from_ = 0;  // in seconds since 1970
  std::int64_t to_ = 0;
  bool is_open_ended_ = false;
};

}  // namespace troupe::history
