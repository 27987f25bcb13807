#pragma once

#include <optional>

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

// The commands that read the history, and `why`, which falls back on it.
class HistoryCommands {
 public:
  HistoryCommands(const Options& options, const Environment& environment, const RestReader& api)
      : options_(options), environment_(environment), api_(api) {}

  void why() const;
  void runs() const;
  void usage() const;
  void export_workload() const;

 private:
  std::optional<Json> find_run() const;
  void why_of_run(const Json& run) const;
  void note_history(const Json& answer, std::int64_t wanted) const;

  const Options& options_;
  const Environment& environment_;
  const RestReader& api_;
};

}  // namespace troupe::client
