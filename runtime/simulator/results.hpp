#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/simulator/replay.hpp"

namespace troupe::simulator {

// The figures of a set of jobs. Waits and slowdown are those of the finished ones.
struct Figures {
  double jobs = 0;
  double finished = 0;
  double rejected = 0;
  double unfinished = 0;
  double mean_wait = 0;
  double median_wait = 0;
  double p95_wait = 0;
  double max_wait = 0;
  double slowdown = 0;
  double cpu_use = 0;  // of the whole cluster, over the whole run
  double memory_use = 0;
  double gpu_use = 0;
  double preemptions = 0;
  double timeouts = 0;
  double overruns = 0;
  double idle = 0;
  double makespan = 0;
};

// How each figure is shown.
struct Measure {
  enum class Unit : std::uint8_t { Count, Seconds, Ratio, Share };

  std::string_view key;
  std::string_view title;
  Unit unit;
  double Figures::* figure;

  bool is_of_finished_jobs = false;

  bool is_known(const Figures& figures) const { return !is_of_finished_jobs || figures.finished > 0; }
  std::string text(const Figures& figures) const;
};

// The measures that apply to a cluster of this capacity.
std::vector<Measure> measures_for(const Resources& capacity);

// The charts show means over this many equal slices of a run.
inline constexpr std::size_t time_slices = 240;
using Series = std::array<double, time_slices>;

struct RunResult {
  std::string name;
  Duration end{};
  Figures overall;
  std::map<std::string, Figures> queues;
  std::map<std::string, Figures> users;  // if fair shares are compared
  std::vector<double> waits;             // in seconds, sorted
  std::map<ResourceType, Series> use;
  Series waiting{};
  std::vector<std::string> notes;
};

RunResult sum_up(const Workload& workload, const Policy& policy, const Outcome& outcome, bool by_user);

}  // namespace troupe::simulator
