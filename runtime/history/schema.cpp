#include "runtime/history/schema.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace troupe::history {
namespace {

// Migration N is at place N - 1. One that is released never changes. docs/reference/history.md explains the tables.
constexpr auto migrations = std::to_array<const char*>({
    R"(
create table troupe_writer (
  term bigint not null, batch bigint not null, since bigint not null, runs_since bigint not null,
  alive bigint not null, swept bigint not null, lost bigint not null);
insert into troupe_writer values (0, 0, 0, 0, 0, 0, 0);

create table troupe_runs (
  id bigint primary key, partition_name text not null, application text not null, queue text not null,
  user_name text not null, namespace text not null, submitted bigint not null, started bigint not null,
  stopped bigint not null, ended bigint not null, outcome text not null, cause text not null, pods bigint not null,
  evicted bigint not null) {clustered};
create index troupe_runs_by_application on troupe_runs (substr(application, 1, 200));
create index troupe_runs_by_end on troupe_runs (ended);

create table troupe_run_details (
  run bigint primary key, timeline text not null, parts text not null, topology text not null,
  is_gang bigint not null, priority bigint not null, max_runtime bigint not null, next_pod bigint not null,
  timed_out bigint not null, last_was_evicted bigint not null) {clustered};

create table troupe_pods (
  run bigint, number bigint, pod_key text not null, namespace text not null, name text {bytewise} not null,
  node text not null, task_group text not null, charge text not null, part bigint not null, asked bigint not null,
  started bigint not null, ended bigint not null, counted bigint not null, missing bigint not null,
  ending text not null, cause text not null, for_application text not null, for_queue text not null,
  for_pod text not null, primary key (run, number)) {clustered};
create index troupe_pods_by_name on troupe_pods (name);

create table troupe_series (
  id bigint primary key, partition_name text not null, queue text not null, user_name text not null,
  namespace text not null, resource text not null) {clustered};

create table troupe_usage (
  grain bigint, start bigint, series bigint, seconds double precision not null,
  primary key (grain, start, series)) {clustered}
)",
    "alter table troupe_run_details add column acts text not null default '[]'",
});

}  // namespace

void migrate(Database& database) {
  const bool is_postgres = database.is_postgres();
  if (is_postgres) database.number({"select pg_advisory_xact_lock(hashtext('troupe_migrations'))"});
  database.execute({"create table if not exists troupe_migrations (number bigint primary key)"});
  const std::int64_t version = database.number({"select max(number) from troupe_migrations"});
  if (std::cmp_greater(version, migrations.size())) {
    throw DatabaseError(fmt::format("it has version {}, from a newer Troupe, and this one knows up to version {}",
                                    version, migrations.size()));
  }
  for (auto number = static_cast<std::size_t>(version) + 1; number <= migrations.size(); ++number) {
    const std::string script = absl::StrReplaceAll(
        migrations.at(number - 1),
        {{"{clustered}", is_postgres ? "" : "without rowid"}, {"{bytewise}", is_postgres ? "collate \"C\"" : ""}});
    for (const absl::string_view statement : absl::StrSplit(script, ';')) database.execute({std::string(statement)});
    database.execute({fmt::format("insert into troupe_migrations values ({})", number)});
  }
}

std::string Table::names() const {
  return absl::StrReplaceAll(std::string(columns), {{":bigint", ""}, {":text", ""}, {":float", ""}, {" ", ", "}});
}

std::size_t Table::width() const { return static_cast<std::size_t>(std::ranges::count(columns, ':')); }

std::string is_application(Sql& sql, const std::string& name) {
  const std::string start = sql.bind(name);
  return fmt::format("substr(application, 1, 200) = substr({}, 1, 200) and application = {}", start, sql.bind(name));
}

}  // namespace troupe::history
