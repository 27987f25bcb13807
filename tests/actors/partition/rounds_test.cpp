#include "actors/partition/partition.hpp"
#include "tests/support/amounts.hpp"
#include "tests/support/case_player.hpp"

namespace troupe {

TEST_CASE("finished applications, removed nodes, unused queues and old partitions leave no actor behind") {
  VirtualScheduler scheduler;
  CasePlayer player(scheduler);
  REQUIRE(player.play("register\nsleep 1") == "");
  const std::size_t idle = scheduler.core().live_actors();
  const std::string busy = "node n{1..3} memory:4\napp job{1..2} tag.namespace=a\nask job1 k memory:1\nsleep 1\n";
  REQUIRE(player.play(busy) == "");
  CHECK(scheduler.core().live_actors() == idle + 3 + 2 + 1);

  SUBCASE("one by one") { REQUIRE(player.play("remove-app job2\nremove-node n{1..3}\nsleep 10") == ""); }
  SUBCASE("by registering again") { REQUIRE(player.play("register\nsleep 1") == ""); }
  CHECK(scheduler.core().live_actors() == idle);
}

TEST_CASE("more asks than one plan takes are all placed, and a listing longer than one slice is whole") {
  VirtualScheduler scheduler;
  const std::size_t nodes = RunningQuery::slice + 500;
  const std::size_t asks = BatchSizes().decisions_per_plan + 1000;
  REQUIRE(CasePlayer(scheduler).play("register\nnode n{1.." + std::to_string(nodes) + "} memory:20\n" +
                                     "app job tag.namespace=a\nask job k{1.." + std::to_string(asks) + "} memory:1") ==
          "");
  scheduler.core().run();
  const PartitionView view = scheduler.core().query({.partition = "default", .nodes = {true}, .totals = true});
  CHECK(view.allocation_count == asks);
  CHECK(view.nodes.size() == nodes);
  Resources on_nodes;
  for (const NodeViewPtr& node : view.nodes) on_nodes += node->allocated;
  CHECK(on_nodes == view.allocated);
}

TEST_CASE("with reservations off, only an ask that requires a node reserves it") {
  VirtualScheduler scheduler(1, {.reservations = false});
  CHECK(CasePlayer(scheduler).play(R"(register
node n{1..2} memory:4
app job tag.namespace=a
ask - f1 memory:3 on=n1 tag.foreign=default
ask - f2 memory:3 on=n2 tag.foreign=default
ask job any memory:2
ask job tied memory:2 tag.yunikorn.apache.org/requiredNode=n2
sleep 5
get /ws/v1/partition/default/nodes
  [{"nodeID": "n1", "isReserved": false}, {"nodeID": "n2", "reservations": ["tied"]}])") == "");
}

TEST_CASE("when a plan uses up the room for some asks, smaller ones behind them keep their turn") {
  VirtualScheduler scheduler(1, {.reservations = false});
  CHECK(CasePlayer(scheduler).play(R"(register
app first tag.namespace=a
app second tag.namespace=a
app third tag.namespace=a
app rival tag.namespace=b
ask first large{1..3} memory:4 priority=9
ask first small memory:1 priority=8
ask second large4 memory:4 priority=7
ask third small2 memory:1 priority=6
ask rival small{3..4} memory:1
sleep 1
node n memory:6
sleep 1
get /ws/v1/partition/default/application/first
  {"usedResource": {"memory": 5}}
get /ws/v1/partition/default/application/third
  {"usedResource": {"memory": 1}})") == "");
}

TEST_CASE("a cluster with no nodes asks for some") {
  VirtualScheduler scheduler;
  CHECK(CasePlayer(scheduler).play(R"(register
app job tag.namespace=a
ask job k memory:2
sleep 2
get /ws/v1/partition/default/application/job
  {"requests": [{"triggeredScaleUp": true}]})") == "");
}

TEST_CASE("the history keeps the newest records, without their tags") {
  const auto spec = std::make_shared<const ApplicationSpec>(ApplicationSpec{.name = "job", .tags = {{"a", "b"}}});
  History history;
  for (std::size_t number = 0; number <= History::capacity; ++number) {
    history.add(std::make_shared<const ApplicationView>(ApplicationView{
        .spec = spec, .state_log = {{Time(std::chrono::seconds(number)), ApplicationState::Completed}}}));
  }
  CHECK(history.records().size() == History::capacity);
  CHECK(history.records().back()->spec->name == "job");
  CHECK(history.records().back()->spec->tags.empty());
  CHECK(history.next_expiry() == Time(std::chrono::seconds(1)) + History::retention);
}

}  // namespace troupe
