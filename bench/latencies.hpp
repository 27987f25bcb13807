#pragma once

#include <chrono>
#include <cstdint>
#include <map>

namespace troupe::bench {

struct Percentiles {
  std::chrono::microseconds p50{};
  std::chrono::microseconds p90{};
  std::chrono::microseconds p99{};
  std::chrono::microseconds max{};
};

// A histogram that keeps three significant digits, so that millions of samples take bounded memory.
class Latencies {
 public:
  void add(std::chrono::microseconds latency);

  // By nearest rank; the maximum is exact. All zero without samples.
  Percentiles percentiles() const;

 private:
  std::chrono::microseconds percentile(int percent) const;

  std::map<std::chrono::microseconds, std::int64_t> counts_;
  std::int64_t total_ = 0;
  std::chrono::microseconds max_{};
};

}  // namespace troupe::bench
