#pragma once

#include <cstdint>
#include <string>

#include "runtime/history/batch.hpp"
#include "runtime/history/database.hpp"
#include "runtime/history/retention.hpp"

namespace troupe::history {

// Another process has become the writer.
struct Displaced : DatabaseError {
  Displaced() : DatabaseError("another Troupe has taken it over; each scheduler needs a database of its own") {}
};

// Stores one process's batches. A call that has failed can be made again, over any connection: what the database took
// although its answer was lost is not applied twice.
class Writer {
 public:
  explicit Writer(const Retention& retention) : retention_(retention) {}

  // Makes the database ready to be read. `began`: when counting began.
  static void prepare(Database& database, Time began);
  // Makes this the only writer, and returns what the one before it has left open.
  Inheritance take_over(Database& database);
  void write(Database& database, const Batch& batch);
  // Deletes some of what is past its retention. Returns whether more is.
  bool prune(Database& database, Time now);

 private:
  bool prune_runs(Database& database, Time now) const;

  Retention retention_;
  std::int64_t term_ = 0;
  std::int64_t batches_ = 0;  // that are known to be stored
};

}  // namespace troupe::history
