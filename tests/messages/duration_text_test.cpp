#include "messages/duration_text.hpp"

#include <doctest/doctest.h>

namespace troupe {

using namespace std::chrono_literals;

TEST_CASE("durations are sums of numbers with units") {
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration("1.5s") == 1500ms);
  CHECK(parse_duration(".5m") == 30s);
  CHECK(parse_duration("-2ms") == -2ms);
  CHECK(parse_duration("+3\u00b5s4ns") == 3004ns);
  CHECK(parse_duration("0") == 0s);
  for (const char* text : {"", "30", "s", "1d", "1 s", " 1s", "1S", "1e3s", "inf", "-inf", "2562048h"}) {
    CHECK_FALSE_MESSAGE(parse_duration(text).has_value(), text);
  }
}

TEST_CASE("a written duration shows every unit below its largest, and reads back") {
  const std::initializer_list<std::pair<Duration, std::string>> examples{
      {0s, "0s"},       {7ns, "7ns"},      {1500ns, "1.5\u00b5s"},
      {500ms, "500ms"}, {1050ms, "1.05s"}, {90s, "1m30s"},
      {-60s, "-1m0s"},  {2h, "2h0m0s"},    {Duration::max(), "2562047h47m16.854775807s"}};
  for (const auto& [duration, text] : examples) {
    CHECK(format_duration(duration) == text);
    CHECK(parse_duration(text) == duration);
  }
}

}  // namespace troupe
