#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bench/latencies.hpp"

namespace troupe::bench {

using Seconds = std::chrono::duration<double>;

// A figure that only one workload has.
struct Figure {
  std::string name;
  std::variant<std::int64_t, double, std::vector<std::int64_t>> value;
};

struct Measurement {
  std::int64_t units = 0;
  Seconds elapsed{};
  std::optional<Seconds> server_cpu;
  std::optional<Percentiles> latency;
  std::vector<Figure> figures;
};

struct Result {
  std::string workload;
  std::optional<Measurement> measurement;  // absent if the run failed
  std::string error;
  std::optional<std::int64_t> peak_mib;
};

// One object, without a line break. Unknown figures are left out.
std::string format_json(const Result& result);

// Aligned columns, and below them each workload's own figures or its error.
std::string format_table(const std::vector<Result>& results);

}  // namespace troupe::bench
