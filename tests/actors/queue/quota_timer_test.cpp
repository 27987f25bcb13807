#include "actors/queue/quota_timer.hpp"

#include "tests/support/amounts.hpp"

namespace troupe {

TEST_CASE("the quota timer") {
  using namespace std::chrono_literals;
  const Resources usage = amounts("memory:5");
  const Time start{100s};
  QuotaTimer timer;
  timer.update(usage, amounts("memory:9"), 10s, {}, start);
  REQUIRE(timer.deadline() == never);
  timer.update(usage, amounts("memory:4"), 10s, {}, start);
  REQUIRE(timer.deadline() == start + 10s);

  SUBCASE("runs on when the maximum is lowered again") {
    timer.update(usage, amounts("memory:3"), 10s, start + 5s, start + 5s);
    CHECK(timer.deadline() == start + 10s);
  }
  SUBCASE("moves with the delay") {
    timer.update(usage, amounts("memory:4"), 30s, {}, start + 5s);
    CHECK(timer.deadline() == start + 30s);
  }
  SUBCASE("stops when the maximum goes") {
    timer.update(usage, {}, 10s, {}, start + 5s);
    CHECK(timer.deadline() == never);
  }
  SUBCASE("goes on after a restart") {
    QuotaTimer restarted;
    restarted.update(usage, amounts("memory:4"), 10s, start, start + 7s);
    CHECK(restarted.deadline() == start + 10s);
  }
  SUBCASE("fires once, until the shim reports more usage") {
    timer.stop();
    timer.update(usage, amounts("memory:4"), 10s, {}, start + 10s);
    CHECK(timer.deadline() == never);
    timer.update(usage, amounts("memory:4"), 10s, start + 20s, start + 20s);
    CHECK(timer.deadline() == start + 30s);
  }
}

}  // namespace troupe
