#include "runtime/base/log.hpp"

#include <array>
#include <memory>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "messages/names.hpp"

namespace troupe {
namespace {

spdlog::level::level_enum native(LogLevel level) {
  using namespace spdlog::level;
  return std::array{debug, info, warn, err, critical}.at(static_cast<std::size_t>(level));
}

std::array<spdlog::logger, 4>& loggers() {
  static const auto sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  static std::array<spdlog::logger, 4> all{
      {{"core", sink}, {"core.config", sink}, {"core.rmproxy", sink}, {"core.scheduler.application.usage", sink}}};
  return all;
}

}  // namespace

void log(Logger logger, LogLevel level, std::string_view text) {
  loggers().at(static_cast<std::size_t>(logger)).log(native(level), "{}", text);
}

std::optional<LogLevel> parse_log_level(std::string_view text) {
  using enum LogLevel;
  static const std::map<std::string, LogLevel> words{
      {"debug", Debug},    {"-1", Debug},    {"info", Info},      {"0", Info},          {"warn", Warning},
      {"1", Warning},      {"error", Error}, {"2", Error},        {"dpanic", Critical}, {"3", Critical},
      {"panic", Critical}, {"4", Critical},  {"fatal", Critical}, {"5", Critical}};
  const auto word = words.find(lower_case(text));
  return word == words.end() ? std::nullopt : std::optional(word->second);
}

LogLevel log_level_of(std::string_view logger, const Settings& settings) {
  for (std::string name = "log." + std::string(logger);; name.resize(name.rfind('.'))) {
    const auto setting = settings.find(name + ".level");
    if (const auto level = setting == settings.end() ? std::nullopt : parse_log_level(setting->second)) return *level;
    if (name == "log") return LogLevel::Info;
  }
}

void set_log_levels(const Settings& settings) {
  for (spdlog::logger& logger : loggers()) logger.set_level(native(log_level_of(logger.name(), settings)));
}

}  // namespace troupe
