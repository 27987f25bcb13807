#include "runtime/history/database.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/unicode.hpp"

namespace troupe::history {
namespace {

// Not `what()`, which repeats the statement and its values.
std::string cause_of(const soci::soci_error& error) {
  const std::vector<std::string> words =
      absl::StrSplit(error.get_error_message(), absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  const auto details = std::ranges::find_if(words, [](auto& word) { return word == "DETAIL:" || word == "CONTEXT:"; });
  return fmt::format("{}", fmt::join(words.begin(), details, " "));
}

template <class Action>
auto translating(const Action& action) {
  try {
    return action();
  } catch (const soci::soci_error& error) {
    throw DatabaseError(cause_of(error));
  }
}

std::unique_ptr<soci::session> open_sqlite(const Location& location) {
  // An absolute path cannot be mistaken for one of SQLite's special names.
  const std::string path =
      location.kind == Location::Kind::Memory ? ":memory:" : std::filesystem::absolute(location.target).string();
  return std::make_unique<soci::session>(*soci::factory_sqlite3(), fmt::format("timeout=5 db=\"{}\"", path));
}

// 0 if there is no such file.
std::uint64_t inode_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

void prepare(soci::statement& statement, const Sql& sql) {
  for (const std::string& parameter : sql.parameters) statement.exchange(soci::use(parameter));
  statement.alloc();
  statement.prepare(sql.text, soci::details::st_one_time_query);
  statement.define_and_bind();
}

}  // namespace

std::int64_t Row::number() {
  std::int64_t value = 0;
  return absl::SimpleAtoi(text(), &value) ? value : 0;
}

double Row::real() {
  double value = 0;
  return absl::SimpleAtod(text(), &value) ? value : 0;
}

std::string Sql::bind(std::string_view value) {
  // As it would have been stored.
  parameters.push_back(absl::StrReplaceAll(repaired_utf8(value), {{std::string(1, '\0'), "\uFFFD"}}));
  return fmt::format(":p{}", parameters.size());
}

Database::Database(const Location& location) : is_postgres_(location.kind == Location::Kind::Postgres) {
  session_ = translating([&] {
    return is_postgres_ ? std::make_unique<soci::session>(*soci::factory_postgresql(), location.target)
                        : open_sqlite(location);
  });
  if (is_postgres_) {
    // A process that has died in a transaction must not keep its successor out.
    execute({"set idle_in_transaction_session_timeout = '30s'"});
    execute({"set statement_timeout = '60s'"});
    execute({"set client_min_messages = error"});
  } else {
    number({"pragma journal_mode = wal"});
    execute({"pragma synchronous = normal"});
    execute({"pragma temp_store = memory"});
  }
  if (location.kind != Location::Kind::Sqlite) return;
  file_ = location.target;
  inode_ = inode_of(file_);
}

Database::~Database() = default;

bool Database::has_moved() const { return !file_.empty() && inode_of(file_) != inode_; }

std::int64_t Database::execute(const Sql& sql) {
  return translating([&] {
    soci::statement statement(*session_);
    prepare(statement, sql);
    statement.execute(true);
    return static_cast<std::int64_t>(statement.get_affected_rows());
  });
}

void Database::query(const Sql& sql, std::size_t columns, absl::FunctionRef<void(Row)> take) {
  translating([&] {
    std::vector<std::string> values(columns);
    std::vector<soci::indicator> nulls(columns);
    soci::statement statement(*session_);
    for (std::size_t place = 0; place < columns; ++place) statement.exchange(soci::into(values[place], nulls[place]));
    prepare(statement, sql);
    statement.execute();
    while (statement.fetch()) {
      take(Row(values));
      for (std::string& value : values) value.clear();
    }
  });
}

std::int64_t Database::number(const Sql& sql) {
  std::int64_t value = 0;
  query(sql, 1, [&](Row row) { value = row.number(); });
  return value;
}

void Database::transaction(absl::FunctionRef<void()> body) {
  // SQLite would otherwise take its lock only at the first write, and then not wait for it.
  execute({is_postgres_ ? "begin" : "begin immediate"});
  try {
    body();
    execute({"commit"});
  } catch (const DatabaseError& failure) {
    try {
      execute({"rollback"});
    } catch (const DatabaseError&) {
      throw failure;  // the transaction, or the connection, has ended already
    }
    throw;
  }
}

void check_file(const Location& location) {
  if (location.kind != Location::Kind::Sqlite) return;
  // It names users and their jobs, so only its owner may read it.
  const int file = open(location.target.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 && errno != ENOSPC && errno != EDQUOT) throw DatabaseError(std::generic_category().message(errno));
  if (file < 0) return;
  close(file);
  try {
    *open_sqlite(location) << "pragma schema_version";
  } catch (const soci::sqlite3_soci_error& error) {
    if (error.result() == SQLITE_NOTADB) throw DatabaseError("it is not a SQLite database");
  }
}

}  // namespace troupe::history
