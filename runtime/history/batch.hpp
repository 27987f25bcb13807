#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/json_writer.hpp"
#include "runtime/history/run.hpp"

namespace troupe::history {

// Rows for one table, as JSON arrays of arrays. Both databases take such a text in one statement.
class Rows {
 public:
  void add(const std::string& row);
  // Each is one statement's rows.
  std::vector<std::string> texts() const;

 private:
  std::vector<std::string> unclosed_;
};

// Changes that are stored together or not at all. The order of each row's values is that of its table in schema.cpp.
class Batch {
 public:
  struct Series {
    std::string_view partition;
    std::string_view queue;
    std::string_view user;
    std::string_view space;
    std::string_view type;
  };

  void add(const Run& run);
  void add(RunId run, const Pod& pod);
  // Returns the ID under which its usage is stored.
  std::int64_t add(const Series& names);
  void add_usage(std::int64_t grain, std::int64_t start, std::int64_t series, double seconds);

  Rows runs;
  Rows details;
  Rows pods;
  Rows series;
  Rows usage;
  std::size_t size = 0;  // in rows
  Time alive;
  Time swept;      // all running pods are counted up to here
  Time forgotten;  // the latest end of a run that found no room in the buffer
  std::int64_t lost = 0;

 private:
  template <class Fill>
  void add_row(Rows& rows, const Fill& fill);

  JsonWriter json_;
};

}  // namespace troupe::history
