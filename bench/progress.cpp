#include "bench/progress.hpp"

#include <fmt/core.h>

namespace troupe::bench {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

}  // namespace

void Progress::start(std::string_view workload, Clock::time_point now) {
  workload_ = workload;
  next_update_ = now + interval();
  out_ << fmt::format("{}: starting{}", workload_, is_terminal_ ? "" : "\n") << std::flush;
}

void Progress::update(std::string_view what, std::int64_t done, std::int64_t total, Clock::time_point now) {
  if (now < next_update_) return;
  next_update_ = now + interval();
  const std::string text = fmt::format("{} of {} {}", done, total, what);
  if (is_terminal_)
    out_ << fmt::format("{}{}: {}", erase_line, workload_, text) << std::flush;
  else
    note(text);
}

void Progress::note(std::string_view text) {
  out_ << fmt::format("{}{}: {}\n", is_terminal_ ? erase_line : "", workload_, text) << std::flush;
}

Clock::duration Progress::interval() const { return std::chrono::milliseconds(is_terminal_ ? 200 : 5000); }

}  // namespace troupe::bench
