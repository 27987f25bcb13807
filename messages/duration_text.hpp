#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/time.hpp"

namespace troupe {

// Reads `500ms`, `30s`, `1h30m`, and so on. It may be zero or negative.
std::optional<Duration> parse_duration(std::string_view text);

// The same, but it may begin with weeks and days, as in `2w`, `30d` or `1d12h`.
std::optional<Duration> parse_span(std::string_view text);

// Writes `0s`, `500ms`, `1m30s`, `2h0m0s`, as the REST API shows delays.
std::string format_duration(Duration duration);

inline double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace troupe
