// What searches for victims cost in a large cluster, counted in visits to nodes.
#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "actors/planner/planner.hpp"
#include "tests/actors/planner/model_builder.hpp"

namespace troupe {
namespace {

constexpr int cluster_size = 600;
constexpr int preemptor_sizes = 300;

// Each node has a pod of `lender`, and one of a queue that gives no victims.
ModelBuilder full_cluster(const std::string& lender) {
  ModelBuilder builder(
      "[{name: owner, resources: {guaranteed: {memory: 9000000}}}, "
      "{name: safe, properties: {preemption.policy: disabled}}, " +
      lender + "]");
  for (int index = 0; index < cluster_size; ++index) {
    const std::string node = fmt::format("n{}", index);
    builder.add_node(node, "memory:4000");
    builder.add_ask("safe-" + node, "safe", "memory:2000", node);
    for (const char* each : {"a-", "b-"}) builder.add_ask(each + node, "lender", "memory:1000", node);
  }
  return builder;
}

// How many victims one plan has, and how many nodes it visits.
std::pair<std::int64_t, std::uint64_t> victims_and_visits(ClusterModel& model) {
  PlannerMemory memory;
  const std::uint64_t before = model.nodes.visits();
  const std::vector<std::string> lines = lines_of(plan(model, memory, Time() + std::chrono::hours(1), {false}));
  return {std::ranges::count_if(lines, [](const std::string& line) { return line.starts_with("evict"); }),
          model.nodes.visits() - before};
}

TEST_CASE("preemptors of many sizes each visit a few nodes") {
  ModelBuilder builder = full_cluster("{name: lender}");
  for (int size = 0; size < preemptor_sizes; ++size)
    builder.add_ask(fmt::format("k{}", size), "owner", fmt::format("memory:{}", 700 + size));
  const auto [victims, visits] = victims_and_visits(builder.finish());
  CHECK(victims == preemptor_sizes);
  CHECK(visits < preemptor_sizes * 200);
}

TEST_CASE("asks that find some victims but never enough cost little, and delay no other") {
  std::string lender = "{name: lender}";
  int hopeless = 2001;
  SUBCASE("as the rest of each node is protected") {}
  SUBCASE("as the lender borrows only a little") {
    lender = fmt::format("{{name: lender, resources: {{guaranteed: {{memory: {}}}}}}}", cluster_size * 2000 - 1);
    hopeless = 1001;
  }
  ModelBuilder builder = full_cluster(lender);
  for (int size = 0; size < preemptor_sizes; ++size)
    builder.add_ask(fmt::format("k{}", size), "owner", fmt::format("memory:{}", hopeless + size));
  builder.add_ask("last", "owner", "memory:1000");
  const auto [victims, visits] = victims_and_visits(builder.finish());
  CHECK(victims == 1);
  CHECK(visits < cluster_size * 20);
}

}  // namespace
}  // namespace troupe
