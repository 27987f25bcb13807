#include "messages/quantity.hpp"

#include <string>

#include <doctest/doctest.h>

namespace troupe {
namespace {

TEST_CASE("a quantity is read in billionths, with its sign, and rounded away from zero") {
  CHECK((parse_nanos("1.5Gi") == Nanos{1536} * 1024 * 1024 * nanos_per_unit));
  CHECK((parse_nanos("-250m") == -250'000'000));
  CHECK((parse_nanos("+12e-9") == 12));
  CHECK((parse_nanos("0.1n") == 1));
  CHECK((parse_nanos("-1.1n") == -2));
  CHECK((parse_nanos("100E") == 100 * nanos_per_unit * nanos_per_unit * nanos_per_unit));
}

TEST_CASE("a text that is no quantity has its fault named") {
  CHECK(parse_quantity("").fault == QuantityFault::NoNumber);
  CHECK(parse_quantity(" 1").fault == QuantityFault::NoNumber);
  CHECK(parse_quantity("1K").fault == QuantityFault::BadSuffix);
  CHECK(parse_quantity("1e28").fault == QuantityFault::None);
  CHECK(parse_quantity("1.1e28").fault == QuantityFault::TooLarge);
  CHECK(parse_quantity("9e100").fault == QuantityFault::TooLarge);
  CHECK(parse_quantity(std::string(max_quantity_bytes + 1, '0')).fault == QuantityFault::TooLong);
  CHECK_FALSE(parse_nanos("9e100").has_value());
}

}  // namespace
}  // namespace troupe
