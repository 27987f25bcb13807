#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/openb_trace.hpp"
#include "bench/report.hpp"

namespace troupe::bench {

class Driver;

struct Inputs {
  double scale = 1;
  std::optional<OpenbTrace> trace;

  std::int64_t scaled(std::int64_t count, std::int64_t at_least = 1) const {
    return std::max<std::int64_t>(at_least, std::llround(static_cast<double>(count) * scale));
  }
};

struct Workload {
  std::string_view name;
  std::string_view summary;
  Measurement (*run)(Driver&, const Inputs&) = nullptr;
  bool needs_trace = false;
  bool by_default = true;
  bool on_echo = false;  // it runs on the echo server, whatever the scheduler under test
};

std::span<const Workload> all_workloads();

// Those named or, with no names, the default ones that the inputs allow. Throws std::invalid_argument.
std::vector<Workload> select_workloads(const std::vector<std::string>& names, const Inputs& inputs);

Measurement run_burst(Driver& driver, const Inputs& inputs);
Measurement run_tenants(Driver& driver, const Inputs& inputs);
Measurement run_gangs(Driver& driver, const Inputs& inputs);
Measurement run_full(Driver& driver, const Inputs& inputs);
Measurement run_restart(Driver& driver, const Inputs& inputs);
Measurement run_latency(Driver& driver, const Inputs& inputs);
Measurement run_preemption(Driver& driver, const Inputs& inputs);
Measurement run_backlog(Driver& driver, const Inputs& inputs);
Measurement run_openb(Driver& driver, const Inputs& inputs);
Measurement run_compact(Driver& driver, const Inputs& inputs);
Measurement run_churn(Driver& driver, const Inputs& inputs);

}  // namespace troupe::bench
