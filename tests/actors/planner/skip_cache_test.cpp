// What the planner remembers of asks that wait for certain nodes bounds its work, and changes none of its answers.
#include <fmt/format.h>

#include "tests/actors/planner/live_model.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

// Two nodes of 4 in each pool.
struct PooledCluster : LiveModel {
  explicit PooledCluster(int pools)
      : LiveModel("[{name: a}, {name: b}, {name: capped, resources: {max: {memory: 6}}}]") {
    for (int node = 0; node < 2 * pools; ++node)
      add_node(fmt::format("n{}", node), "memory:4", {{"pool", std::to_string(node / 2)}});
  }

  void submit_to(int pool, const std::string& name, const std::string& leaf, int size) {
    TraitsPtr& traits = selecting[pool];
    if (!traits) {
      const Selector selector{{"pool", Requirement::Test::In, {std::to_string(pool)}}};
      const Constraints rules{.node = {.choices = {{NodeRule::NodeSelector, {selector}}}}};
      traits = std::make_shared<const Traits>(Traits{std::make_shared<const Constraints>(rules), "ns"});
    }
    submit({.name = name, .leaf = leaf, .size = fmt::format("memory:{}", size), .traits = traits});
  }

  std::map<int, TraitsPtr> selecting;
};

TEST_CASE("planner: a release wakes only the asks that select its node") {
  constexpr int pools = 200;
  PooledCluster cluster(pools + 1);
  for (int pod = 0; pod < 4 * pools; ++pod) cluster.submit_to(pod % pools, fmt::format("p{}", pod), "a", 4);
  cluster.settle();
  REQUIRE(cluster.running().size() == 2 * pools);

  const std::uint64_t before = cluster.memory.skip_cache.visits();
  for (int turn = 0; turn < 10; ++turn) {
    cluster.submit_to(pools, "small", "b", 1);
    cluster.settle();
    REQUIRE(cluster.runs("small"));
    cluster.end("small");
    cluster.settle();
  }
  CHECK(cluster.memory.skip_cache.visits() - before < pools);

  cluster.end("p7");
  cluster.settle();
  CHECK(cluster.runs(fmt::format("p{}", 2 * pools + 7)));
}

TEST_CASE("planner: a new memory places no ask that the kept one has skipped") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    simulation::Dice dice(seed);
    const int pools = dice.between(2, 8);
    PooledCluster cluster(pools);
    for (int turn = 0; turn < 300; ++turn) {
      const std::vector<std::string> running = cluster.running();
      if (!running.empty() && dice.percent(40)) {
        cluster.end(running.at(dice.between(0, static_cast<int>(running.size()) - 1)));
      } else {
        cluster.submit_to(dice.between(0, pools), fmt::format("p{}", turn), dice.one_of({"a", "b", "capped"}),
                          dice.between(1, 4));
      }
      cluster.settle();
      PlannerMemory fresh;
      REQUIRE_MESSAGE(!cluster.plan_afresh(fresh).first.decided(), "seed ", seed, ", turn ", turn);
    }
  }
}

}  // namespace
}  // namespace troupe
