#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/history/spaces.hpp"
#include "runtime/history/stored_rows.hpp"

// Finds runs in the store.
namespace troupe::history {

// An empty field selects all.
struct RunFilter {
  std::string partition;
  std::string application;
  std::string queue;  // or below it
  std::string user;
  std::string space;
  std::string search;                 // in the ID, the queue or the user
  std::vector<std::string> outcomes;  // the empty one stands for runs that go on
  std::optional<bool> evicted;
  std::optional<bool> ended;
  Time since;  // it had not ended by then
  RunId before = 0;
};

struct RunPage {
  static constexpr std::int64_t most_counted = 10'000;  // beyond the page's start

  std::vector<Run> runs;  // the newest first
  std::int64_t total = 0;
  bool has_more = false;  // than `total`
};

// The pods of one run that were evicted for one cause.
struct EvictedPods {
  PodEviction eviction;  // with the pod for which one of them went
  std::int64_t count = 0;
  std::vector<std::string> names;  // the first few
  std::string node;                // of the first
  Time time;                       // when the first was gone; zero if it is not yet
};

struct PodPage {
  std::vector<StoredPod> pods;
  std::int64_t total = 0;
};

struct FoundPod {
  StoredPod pod;
  std::string application;
};

class RunReader {
 public:
  // It finds only the runs and pods of the `spaces`.
  explicit RunReader(Database& database, Spaces spaces = {}) : database_(database), spaces_(std::move(spaces)) {}

  RunPage list(const RunFilter& filter, std::int64_t offset, std::int64_t limit);
  void add_details(std::vector<Run>& runs);
  // These come with their details.
  std::optional<Run> find(const std::string& partition, RunId id);
  // The application's run that had not ended by `time`, or else its latest.
  std::optional<Run> find(const std::string& partition, const std::string& application, Time time);

  PodPage pods_of(RunId run, bool only_evicted, std::int64_t offset, std::int64_t limit);
  std::vector<EvictedPods> evictions_of(RunId run);
  // How many of its real pods have ended in each way.
  std::map<std::string, std::int64_t> endings_of(RunId run);
  // Pods whose name starts with the text and, of runs that go on, those that have it anywhere. The newest first.
  // With `is_exact`, those of just that name.
  std::vector<FoundPod> find_pods(const std::string& partition, const std::string& text, std::int64_t limit,
                                  bool is_exact = false);

 private:
  std::vector<Run> select(Sql condition);
  std::optional<Run> first_of(Sql condition);

  Database& database_;
  Spaces spaces_;
};

// Since when the store is complete, and what it has lost.
struct Coverage {
  Time usage_since;
  Time runs_since;
  std::int64_t lost = 0;
};

Coverage coverage_of(Database& database);

}  // namespace troupe::history
