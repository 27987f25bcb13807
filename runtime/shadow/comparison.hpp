#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/shadow/sightings.hpp"
#include "runtime/shadow/verdicts.hpp"
#include "runtime/what_if/on_kubernetes.hpp"

namespace troupe::shadow {

// What the client's loop hands over for one look.
struct Snapshot {
  what_if::ClusterCopy cluster;
  std::vector<kube::MapFinding> settings;
  Verdicts verdicts;
};

struct Report {
  Time since{};
  Time looked{};
  std::string scheduler;  // the URL of its REST API; empty if none is given
  std::string scheduler_problem;
  std::size_t pods = 0;
  std::vector<Difference> differences;
  std::map<Topic, std::size_t> totals;
};

// Compares Troupe with the scheduler in charge, one look at a time. Each look is a what-if in which Troupe takes over.
class Comparison {
 public:
  // `look` needs its queues and its incumbent. Throws Abandoned.
  void take(Snapshot snapshot, const what_if::Origin& origin, Look look, const what_if::KeepGoing& keep_going);
  void fill(Report& report) const;

 private:
  void judge_rejections(const Snapshot& snapshot, const what_if::Origin& origin, const what_if::KeepGoing& keep_going);

  Differences differences_;
  VictimJudge victims_;
  std::shared_ptr<const Configuration> configuration_;  // at the last look
  std::shared_ptr<const kube::ActMap> acts_;
  Time looked_{};
  std::size_t pods_ = 0;
};

}  // namespace troupe::shadow
