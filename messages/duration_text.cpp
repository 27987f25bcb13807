#include "messages/duration_text.hpp"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace troupe {
namespace {

constexpr std::uint64_t microsecond = 1000;
constexpr std::uint64_t millisecond = 1000 * microsecond;
constexpr std::uint64_t second = 1000 * millisecond;
constexpr std::uint64_t minute = 60 * second;
constexpr std::uint64_t hour = 60 * minute;

// `nanos` as an exact decimal number of `unit`, which is a power of ten.
std::string in_units(std::uint64_t nanos, std::uint64_t unit) {
  std::string text = std::to_string(nanos / unit);
  if (nanos % unit == 0) return text;
  text += '.' + std::to_string(unit + nanos % unit).substr(1);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string format_magnitude(std::uint64_t nanos) {
  if (nanos == 0) return "0s";
  if (nanos < microsecond) return fmt::format("{}ns", nanos);
  if (nanos < millisecond) return in_units(nanos, microsecond) + "\u00b5s";
  if (nanos < second) return in_units(nanos, millisecond) + "ms";
  const std::string seconds = in_units(nanos % minute, second);
  if (nanos < minute) return seconds + 's';
  if (nanos < hour) return fmt::format("{}m{}s", nanos / minute, seconds);
  return fmt::format("{}h{}m{}s", nanos / hour, nanos % hour / minute, seconds);
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  // Go's grammar differs from Abseil's in taking the micro sign and the Greek mu, and in having no infinity.
  const std::string ascii = absl::StrReplaceAll({text.data(), text.size()}, {{"\u00b5", "u"}, {"\u03bc", "u"}});
  absl::Duration duration;
  if (!absl::ParseDuration(ascii, &duration)) return std::nullopt;
  if (absl::AbsDuration(duration) > absl::FromChrono(Duration::max())) return std::nullopt;
  return absl::ToChronoNanoseconds(duration);
}

std::optional<Duration> parse_span(std::string_view text) {
  static const RE2 long_units(R"((?:(\d{1,3}(?:\.\d+)?)w)?(?:(\d{1,4}(?:\.\d+)?)d)?(.*))");
  std::string weeks;
  std::string days;
  std::string rest;
  if (!RE2::FullMatch(std::string(text), long_units, &weeks, &days, &rest)) return std::nullopt;
  if (weeks.empty() && days.empty()) return parse_duration(text);
  const auto hours = [](const std::string& number) { return parse_duration("0" + number + "h").value(); };
  return parse_duration(format_duration((hours(weeks) * 7 + hours(days)) * 24) + rest);
}

// Abseil would write `2h` where REST clients expect `2h0m0s`.
std::string format_duration(Duration duration) {
  const auto nanos = static_cast<std::uint64_t>(duration.count());
  return duration.count() < 0 ? '-' + format_magnitude(-nanos) : format_magnitude(nanos);
}

}  // namespace troupe
