#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error, Critical };
enum class Logger : std::uint8_t { Core, Config, Shim, Usage };

using Settings = std::map<std::string, std::string>;

// Writes one line to standard error.
void log(Logger logger, LogLevel level, std::string_view text);

// Parses a level's name, such as `WARN`, in any letter case, or its number.
std::optional<LogLevel> parse_log_level(std::string_view text);

// The logger's level: the most specific valid setting among `log.level` and `log.NAME.level`, where NAME is `logger` or
// one of its ancestors.
LogLevel log_level_of(std::string_view logger, const Settings& settings);
void set_log_levels(const Settings& settings);

}  // namespace troupe
