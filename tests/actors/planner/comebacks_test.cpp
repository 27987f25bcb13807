#include "actors/planner/model/comebacks.hpp"

#include <doctest/doctest.h>

namespace troupe {

TEST_CASE("an application loops only once it has preempted and been evicted three times in quick succession") {
  using namespace std::chrono_literals;
  Comebacks comebacks;
  Time now{1h};
  const auto go_round = [&](Duration after, const std::string& for_leaf = "root.b") {
    now += after;
    comebacks.note_preemption("job", now);
    comebacks.note_eviction({"other", "root.b", "root.a", 30s}, now);
    for (int pod = 0; pod < 5; ++pod) comebacks.note_eviction({"job", "root.a", for_leaf, 30s}, now);
  };
  go_round(1min);
  go_round(1min);
  CHECK_FALSE(comebacks.is_looping("job", now));

  SUBCASE("and then only with the asks that come straight back") {
    go_round(1min);
    CHECK(comebacks.is_looping("job", now + 1min));
    CHECK_FALSE(comebacks.is_looping("job", now + 2h));
    CHECK_FALSE(comebacks.is_looping("other", now));
  }
  SUBCASE("but not if it goes for a queue that has lost nothing") {
    go_round(1min, "root.c");
    CHECK_FALSE(comebacks.is_looping("job", now));
  }
  SUBCASE("so a long pause starts the count again") {
    go_round(2h);
    CHECK_FALSE(comebacks.is_looping("job", now));
  }
}

}  // namespace troupe
