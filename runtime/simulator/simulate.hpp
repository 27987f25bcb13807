#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "runtime/simulator/replay.hpp"

namespace troupe::simulator {

struct Options {
  std::string swf;
  std::string nodes;
  std::string jobs;
  std::vector<std::string> configs;
  double arrival_scale = 1;
  bool backfill = false;
  Duration half_life{};  // each configuration runs with it and without
  GangStyle gangs;
  SchedulerOptions scheduler;
  bool json = false;
  std::string report;
};

// `troupe simulate`. Returns the exit status. Progress and errors go to `log`.
int simulate(const Options& options, std::ostream& out, std::ostream& log, bool log_is_terminal);

}  // namespace troupe::simulator
