#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/history/database.hpp"

namespace troupe::history {

// Brings the database to the latest version, within the caller's transaction. Throws if it is at a later one.
void migrate(Database& database);

// A table that batches write to. A column is `name:type`, and the first `keys` of them identify a row.
struct Table {
  std::string_view name;
  std::string_view columns;
  std::size_t keys = 1;

  // Such as `id, queue`.
  std::string names() const;
  std::size_t width() const;
};

inline constexpr Table run_table{
    "troupe_runs",
    "id:bigint partition_name:text application:text queue:text user_name:text namespace:text submitted:bigint "
    "started:bigint stopped:bigint ended:bigint outcome:text cause:text pods:bigint evicted:bigint"};
inline constexpr Table detail_table{
    "troupe_run_details",
    "run:bigint timeline:text parts:text topology:text is_gang:bigint priority:bigint max_runtime:bigint "
    "next_pod:bigint timed_out:bigint last_was_evicted:bigint acts:text"};
inline constexpr Table pod_table{
    "troupe_pods",
    "run:bigint number:bigint pod_key:text namespace:text name:text node:text task_group:text charge:text part:bigint "
    "asked:bigint started:bigint ended:bigint counted:bigint missing:bigint ending:text cause:text "
    "for_application:text for_queue:text for_pod:text",
    2};
inline constexpr Table series_table{
    "troupe_series", "id:bigint partition_name:text queue:text user_name:text namespace:text resource:text"};
inline constexpr Table usage_table{"troupe_usage", "grain:bigint start:bigint series:bigint seconds:float", 3};

// An application's ID may be longer than a key of PostgreSQL, so only its start is indexed.
std::string is_application(Sql& sql, const std::string& name);

}  // namespace troupe::history
