#include "messages/resources.hpp"

#include "tests/support/amounts.hpp"

namespace troupe {

TEST_CASE("totals drop a type that comes to zero and may go negative") {
  CHECK(amounts("memory:4,gpu:1") - amounts("gpu:1") == amounts("memory:4"));
  CHECK(amounts("memory:4") - amounts("memory:6,vcore:1") == amounts("memory:-2,vcore:-1"));
  CHECK((Resources{} + amounts("memory:0")).empty());
}

TEST_CASE("an absent type is none in a room and unlimited in a limit") {
  const Resources ask = amounts("memory:2,gpu:1");
  CHECK_FALSE(ask.fits_in(amounts("memory:9")));
  CHECK(ask.within(amounts("memory:9")));
  CHECK_FALSE(ask.within(amounts("memory:9,gpu:0")));
  CHECK(amounts("memory:2,gpu:0").fits_in(amounts("memory:2,gpu:-3")));
  CHECK(amounts("memory:2").within(amounts("gpu:-3")));
}

TEST_CASE("a limit keeps its types as it is used up") {
  Resources limit = amounts("memory:4");
  limit.use_up(amounts("memory:4,gpu:1"));
  CHECK(limit == amounts("memory:0"));
  limit.limit_to(amounts("memory:3,gpu:2"));
  CHECK(limit == amounts("memory:0,gpu:2"));
}

TEST_CASE("totals of the largest amounts stay exact") {
  const Resources largest = amounts("memory:9223372036854775807");
  Resources total = amounts("memory:1");
  total.add(largest, 3);
  CHECK(to_string(total) == "memory:27670116110564327422");
  CHECK(saturated(total[ResourceType::Memory]) == std::numeric_limits<std::int64_t>::max());
  total.add(largest, -3);
  CHECK(total == amounts("memory:1"));
}

}  // namespace troupe
