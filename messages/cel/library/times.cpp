#include <charconv>

#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"
#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

Value checked_time(Timestamp time) {
  const absl::civil_year_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  return year >= 1 && year <= 9999 ? Value(time) : Error{"a timestamp is out of range"};
}

Value checked_span(absl::Duration span) {
  const Duration narrow = absl::ToChronoNanoseconds(span);
  return absl::FromChrono(narrow) == span ? Value(narrow) : Error{"a duration is out of range"};
}

Text write_duration(Duration span, Context& context) {
  const auto whole = std::chrono::duration_cast<std::chrono::seconds>(span);
  const double seconds = static_cast<double>(whole.count()) + in_seconds(span - whole);
  std::array<char, 48> text{};
  char* end = std::to_chars(text.begin(), text.end(), seconds, std::chars_format::fixed).ptr;
  return context.keep(std::string(text.data(), end) + 's');
}

// A zone with a name would have to be read from a file.
std::optional<absl::Duration> offset_of_zone(Text zone) {
  static const RE2 offset(R"(([-+]?)(\d\d?):([0-5]\d))");
  if (zone == "UTC") return absl::ZeroDuration();
  std::string sign;
  int hours = 0;
  int minutes = 0;
  if (!RE2::FullMatch({zone.data(), zone.size()}, offset, &sign, &hours, &minutes)) return std::nullopt;
  return absl::Minutes(60 * hours + minutes) * (sign == "-" ? -1 : 1);
}

template <class Part>
Value part_in_zone(Timestamp time, Text zone, Context& context) {
  const std::optional<absl::Duration> offset = offset_of_zone(zone);
  if (!offset) return context.fail("the time zone {} is neither UTC nor an offset such as +01:00", excerpt(zone));
  return static_cast<Int>(Part()(absl::UTCTimeZone().At(time + *offset)));
}

template <class Part>
void add_time_part(Library& library, Text name, Part) {
  library.method(name, part_in_zone<Part>);
  library.method(name, [](Timestamp time, Context& context) { return part_in_zone<Part>(time, "UTC", context); });
}

void add_time_parts(Library& library) {
  using Civil = const absl::TimeZone::CivilInfo&;
  add_time_part(library, "getFullYear", [](Civil time) { return time.cs.year(); });
  add_time_part(library, "getMonth", [](Civil time) { return time.cs.month() - 1; });
  add_time_part(library, "getDate", [](Civil time) { return time.cs.day(); });
  add_time_part(library, "getDayOfMonth", [](Civil time) { return time.cs.day() - 1; });
  add_time_part(library, "getDayOfYear", [](Civil time) { return absl::GetYearDay(time.cs) - 1; });
  add_time_part(library, "getDayOfWeek",
                [](Civil time) { return (static_cast<int>(absl::GetWeekday(time.cs)) + 1) % 7; });
  add_time_part(library, "getHours", [](Civil time) { return time.cs.hour(); });
  add_time_part(library, "getMinutes", [](Civil time) { return time.cs.minute(); });
  add_time_part(library, "getSeconds", [](Civil time) { return time.cs.second(); });
  add_time_part(library, "getMilliseconds", [](Civil time) { return absl::ToInt64Milliseconds(time.subsecond); });
  library.method("getHours", [](Duration span) { return span / std::chrono::hours(1); });
  library.method("getMinutes", [](Duration span) { return span / std::chrono::minutes(1); });
  library.method("getSeconds", [](Duration span) { return span / std::chrono::seconds(1); });
  library.method("getMilliseconds", [](Duration span) { return span / std::chrono::milliseconds(1); });
}

}  // namespace

// Abseil alone would take more than RFC 3339, such as `infinite-future`.
Value make_timestamp(Text text, Context& context) {
  static const RE2 form(R"((\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(?:\.\d{1,9})?)\d*(Z|[-+]\d\d:\d\d))");
  std::string moment;
  std::string zone;
  Timestamp time;
  if (RE2::FullMatch({text.data(), text.size()}, form, &moment, &zone) &&
      absl::ParseTime(absl::RFC3339_full, moment + zone, &time, nullptr)) {
    return checked_time(time);
  }
  return not_valid(text, "timestamp", context);
}

void add_times(Library& library) {
  library.function("timestamp", [](Timestamp time) { return time; });
  library.function("timestamp", [](Int seconds) { return checked_time(absl::FromUnixSeconds(seconds)); });
  library.function("timestamp", make_timestamp);
  library.function("duration", [](Duration span) { return span; });
  library.function("duration", [](Text text, Context& context) {
    const std::optional<Duration> span = parse_duration(text);
    return span ? Value(*span) : not_valid(text, "duration", context);
  });
  library.function("int", [](Timestamp time) { return absl::ToUnixSeconds(time); });
  library.function("int", [](Duration span) { return span.count(); });
  library.function("string", write_duration);
  library.function("string", [](Timestamp time, Context& context) {
    return context.keep(absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone()));
  });

  library.function("+", [](Timestamp a, Duration b) { return checked_time(a + absl::FromChrono(b)); });
  library.function("+", [](Duration a, Timestamp b) { return checked_time(b + absl::FromChrono(a)); });
  library.function("+", [](Duration a, Duration b) { return checked_span(absl::FromChrono(a) + absl::FromChrono(b)); });
  library.function("-", [](Timestamp a, Duration b) { return checked_time(a - absl::FromChrono(b)); });
  library.function("-", [](Timestamp a, Timestamp b) { return checked_span(a - b); });
  library.function("-", [](Duration a, Duration b) { return checked_span(absl::FromChrono(a) - absl::FromChrono(b)); });
  add_time_parts(library);
}

}  // namespace troupe::cel
