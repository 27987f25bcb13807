#include "actors/queue/quota_timer.hpp"

#include "tests/support/amounts.hpp"

namespace troupe {

TEST_CASE("the quota timer") {
  using namespace std::chrono_literals;
  const Resources usage = amounts("memory:5");
  const Time start{100s};
  QuotaTimer timer;
  timer.update(usage, amounts("memory:9"), 10s, false, start);
  REQUIRE(timer.deadline() == never);
  timer.update(usage, amounts("memory:4"), 10s, false, start);
  REQUIRE(timer.deadline() == start + 10s);

  SUBCASE("runs on when the maximum is lowered again") {
    timer.update(usage, amounts("memory:3"), 10s, true, start + 5s);
    CHECK(timer.deadline() == start + 10s);
  }
  SUBCASE("moves with the delay") {
    timer.update(usage, amounts("memory:4"), 30s, false, start + 5s);
    CHECK(timer.deadline() == start + 30s);
  }
  SUBCASE("stops when the maximum goes") {
    timer.update(usage, {}, 10s, false, start + 5s);
    CHECK(timer.deadline() == never);
  }
  SUBCASE("fires once, until the shim reports more usage") {
    timer.stop();
    timer.update(usage, amounts("memory:4"), 10s, false, start + 10s);
    CHECK(timer.deadline() == never);
    timer.update(usage, amounts("memory:4"), 10s, true, start + 20s);
    CHECK(timer.deadline() == start + 30s);
  }
}

}  // namespace troupe
