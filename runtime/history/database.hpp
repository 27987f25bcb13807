#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "messages/time.hpp"
#include "runtime/history/location.hpp"

namespace soci {
class session;  // NOLINT(readability-identifier-naming)
}

namespace troupe::history {

// The database has refused or failed. The message holds no password and no stored text.
struct DatabaseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The values of one row, taken from left to right.
class Row {
 public:
  explicit Row(std::vector<std::string>& values) : values_(values) {}

  std::string text() { return std::move(values_.at(next_++)); }
  std::int64_t number();
  double real();
  Time time() { return Time(Duration(number())); }

 private:
  std::vector<std::string>& values_;
  std::size_t next_ = 0;
};

// A statement that is put together in pieces. Numbers are written into it, and texts are always parameters.
struct Sql {
  std::string text;
  std::vector<std::string> parameters;

  // Returns what stands for the value in the statement.
  std::string bind(std::string_view value);
};

// One connection, for one thread at a time. Every call may throw DatabaseError.
class Database {
 public:
  explicit Database(const Location& location);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  bool is_postgres() const { return is_postgres_; }
  // Whether it is a file that is no longer where it was opened.
  bool has_moved() const;
  // Returns how many rows it has changed.
  std::int64_t execute(const Sql& sql);
  void query(const Sql& sql, std::size_t columns, absl::FunctionRef<void(Row)> take);
  // The first column of the only row; 0 if there is none, or if it is null.
  std::int64_t number(const Sql& sql);
  void transaction(absl::FunctionRef<void()> body);

 private:
  bool is_postgres_;
  std::string file_;  // empty unless it is one
  std::uint64_t inode_ = 0;
  std::unique_ptr<soci::session> session_;
};

// Creates a SQLite file if need be, and throws DatabaseError if waiting could not make it usable.
void check_file(const Location& location);

}  // namespace troupe::history
