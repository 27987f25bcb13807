#include "runtime/config/quantity.hpp"

#include <doctest/doctest.h>

namespace troupe::config {

TEST_CASE("quantities are stored in ones, and vcore in thousandths") {
  CHECK(parse_quantity("memory", "3Gi").stored == 3LL << 30);
  CHECK(parse_quantity("memory", " 5 k ").stored == 5000);
  CHECK(parse_quantity("memory", "010").stored == 10);
  CHECK(parse_quantity("memory", "9223372036854775807").stored == INT64_MAX);
  CHECK(parse_quantity("vcore", "2").stored == 2000);
  CHECK(parse_quantity("vcore", "1k").stored == 1'000'000);
  CHECK(parse_quantity("vcore", "500m").stored == 500);
  CHECK(parse_quantity("cpu", "2").stored == 2);
}

TEST_CASE("a quantity has no sign, fraction, exponent or foreign suffix, and fits 63 bits") {
  for (const char* text :
       {"", "Gi", "-1", "+1", "1.0", "1e3", "1K", "1ki", "1GB", "1m", "1 0", "8Ei", "9223372036854775808"}) {
    CHECK_FALSE_MESSAGE(parse_quantity("memory", text).problem.empty(), text);
  }
  CHECK(parse_quantity("vcore", "9P").problem.empty());
  CHECK_FALSE(parse_quantity("vcore", "10P").problem.empty());
  CHECK_FALSE(parse_quantity("vcore", "9223372036854775807Ei").problem.empty());
}

TEST_CASE("an amount is written in its shortest exact form") {
  for (const std::string text : {"0", "7", "1001", "250M", "3Gi", "1536Mi", "7Ei"}) {
    CHECK(format_quantity("memory", parse_quantity("memory", text).stored) == text);
  }
  CHECK(format_quantity("vcore", 4000) == "4");
  CHECK(format_quantity("vcore", 1500) == "1500m");
}

}  // namespace troupe::config
