#include "bench/latencies.hpp"

#include <algorithm>

namespace troupe::bench {

void Latencies::add(std::chrono::microseconds latency) {
  std::int64_t step = 1;
  while (latency.count() / step >= 1000) step *= 10;
  ++counts_[latency / step * step];
  ++total_;
  max_ = std::max(max_, latency);
}

Percentiles Latencies::percentiles() const {
  return {.p50 = percentile(50), .p90 = percentile(90), .p99 = percentile(99), .max = max_};
}

std::chrono::microseconds Latencies::percentile(int percent) const {
  std::int64_t seen = 0;
  for (const auto& [latency, count] : counts_) {
    seen += count;
    if (seen * 100 >= total_ * percent) return latency;
  }
  return {};
}

}  // namespace troupe::bench
