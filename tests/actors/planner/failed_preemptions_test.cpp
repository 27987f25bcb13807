#include "actors/planner/preemption/failed_preemptions.hpp"

#include <doctest/doctest.h>

namespace troupe {

TEST_CASE("a failed search for victims") {
  using namespace std::chrono_literals;
  const Time start{100s};
  const FailedPreemptions::Key key{QueueId{1}};
  const FailedPreemptions::Key other{QueueId{2}};
  FailedPreemptions failures;
  failures.add(key, start, start + 1h);
  REQUIRE(failures.contains(key));

  SUBCASE("is repeated only when time may have changed its outcome, while nothing else changes") {
    CHECK(failures.deadline() == start + 1h);
  }
  SUBCASE("is repeated a second later if something has changed") {
    failures.note_change();
    CHECK(failures.deadline() == start + 1s);
    failures.clear();
    CHECK_FALSE(failures.contains(key));
    CHECK(failures.deadline() == never);
  }
  SUBCASE("gets no second turn until one that lacked credit has had its first") {
    REQUIRE(failures.take_turn(key, start));
    failures.pay(150'000, start);
    CHECK_FALSE(failures.take_turn(other, start));
    failures.clear();
    CHECK_FALSE(failures.take_turn(key, start + 1s));
    CHECK(failures.take_turn(other, start + 1s));
    failures.clear();
    CHECK(failures.take_turn(key, start + 2s));
  }
}

}  // namespace troupe
