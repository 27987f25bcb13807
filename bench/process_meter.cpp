#include "bench/process_meter.hpp"

#include <ctime>
#include <fstream>
#include <string>

namespace troupe::bench {

std::optional<std::chrono::nanoseconds> ProcessMeter::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (!pid_ || clock_getcpuclockid(*pid_, &clock) != 0 || clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::optional<std::int64_t> ProcessMeter::status_mib(std::string_view label) const {
  if (!pid_) return std::nullopt;
  std::ifstream status("/proc/" + std::to_string(*pid_) + "/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(label)) return std::stoll(line.substr(label.size())) / 1024;
  return std::nullopt;
}

}  // namespace troupe::bench
