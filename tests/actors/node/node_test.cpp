#include "actors/node/node.hpp"

#include "messages/devices/device_selector.hpp"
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
  SUBCASE("a grant that the application has heard of is taken, and is a bug if it does not fit") {
    node.take_grants({.events = {to_node::Commit{{numbered_ask(2, "memory:1")}}}});
    CHECK(node.view().allocated == amounts("memory:4"));
    CHECK_THROWS_AS(node.take_grants({.events = {to_node::Commit{{numbered_ask(3, "memory:1")}}}}), std::logic_error);
  }
  SUBCASE("freeing room twice is a bug") {
    node.apply({.events = {to_node::Vacate{AskId{1}}}});
    CHECK_THROWS_AS(node.apply({.events = {to_node::Vacate{AskId{1}}}}), std::logic_error);
  }
}

TEST_CASE("a node counts its devices by class, and refuses picks that are not free") {
  Node node(named_node("n1"));
  const DeviceQuery query{1, {std::make_shared<const DeviceSelector>("device.driver == 'gpus'")}};
  const DeviceClass gpus{std::make_shared<const DeviceQuery>(query), {intern_resource_type("gpu").value()}};
  const DevicePool pool{"pool", {{"gpus", "g0"}, {"gpus", "g1"}, {"gpus", "g2"}, {"nics", "n0"}}};
  const PutDevicePool input{"pool", "n1", std::make_shared<const DevicePool>(pool),
                            std::make_shared<const std::vector<DeviceHold>>(1, DeviceHold{"stranger", "g0"})};
  const auto catalog = std::make_shared<const DeviceCatalog>(DeviceCatalog{{gpus}, {{{1, query}}}});
  const NodeReport report = node.apply(
      {.events = {to_node::SetCapacity{shape_of("memory:4")},
                  to_node::PutPool{std::make_shared<const PutDevicePool>(input)}, to_node::SetDeviceCatalog{catalog}}});
  CHECK(report.room.capacity == amounts("memory:4,gpu:3"));

  const auto commit = [&](std::uint64_t number, const std::string& device) {
    const auto ask = numbered_ask(number, "gpu:1");
    ask->traits = std::make_shared<const Traits>(
        Traits{.constraints =
                   std::make_shared<const Constraints>(Constraints{.devices = std::make_shared<const DeviceNeeds>()}),
               .picks = std::make_shared<const DevicePicks>(DevicePicks{{{"r", "pool", {ask->key, device}}}})});
    return node.apply({.events = {to_node::Commit{{ask}}}}).refused.empty();
  };
  CHECK_FALSE(commit(1, "g0"));
  CHECK_FALSE(commit(2, "unknown"));
  CHECK(commit(3, "g1"));
  CHECK_FALSE(commit(4, "g1"));
  CHECK(node.apply({.events = {to_node::SetCapacity{shape_of("gpu:1")}}}).room.capacity == amounts("gpu:1"));
}

}  // namespace troupe
