#include "actors/node/node.hpp"

#include "tests/support/asks.hpp"

namespace troupe {

TEST_CASE("a node has the last word on a placement") {
  Node node(named_node("n1"));
  node.apply({.events = {to_node::SetCapacity{shape_of("memory:4")}}});
  const auto commit = [&](const AskPtr& ask) {
    return node.apply({.events = {to_node::Commit{{ask}}}}).refused.empty();
  };
  REQUIRE(commit(numbered_ask(1, "memory:3")));

  SUBCASE("it refuses what does not fit") {
    CHECK_FALSE(commit(numbered_ask(2, "memory:2")));
    CHECK_FALSE(commit(numbered_ask(3, "gpu:1")));
    CHECK(node.view().room.free == amounts("memory:1"));
  }
  SUBCASE("drained, it takes only an ask that requires it") {
    node.apply({.events = {to_node::SetDrained{true}}});
    const auto ask = numbered_ask(2, "memory:1");
    CHECK_FALSE(commit(ask));
    ask->required_node = "n1";
    CHECK(commit(ask));
  }
  SUBCASE("reserved, it takes only the holder, which ends the reservation") {
    const auto holder = numbered_ask(2, "memory:1");
    node.apply({.events = {to_node::Reserve{{holder}}}});
    CHECK_FALSE(commit(numbered_ask(3, "memory:1")));
    CHECK(commit(holder));
    CHECK(node.view().room.reservations.empty());
  }
  SUBCASE("what already runs is taken beyond its capacity") {
    const NodeReport report = node.apply({.events = {to_node::Occupy{{numbered_ask(2, "memory:5")}}}});
    CHECK(report.room.free == amounts("memory:-4"));
    CHECK(node.apply({.events = {to_node::Remove{}}}).lost.size() == 2);
  }
  SUBCASE("freeing room twice is a bug") {
    node.apply({.events = {to_node::Vacate{AskId{1}}}});
    CHECK_THROWS_AS(node.apply({.events = {to_node::Vacate{AskId{1}}}}), std::logic_error);
  }
}

}  // namespace troupe
