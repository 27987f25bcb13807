#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/actors/planner/model_builder.hpp"

namespace troupe {

TEST_CASE("planner: the search for a node skips those of a flavor that has no quota left") {
  constexpr int asks = 20;
  ModelBuilder builder("[{name: team, resources: {max: {gpu@new: 0}}}]", "[{name: new, nodeSelector: {model: new}}]");
  for (int node = 0; node < 2000; ++node) builder.add_node(fmt::format("new{}", node), "gpu:8", {{"model", "new"}});
  builder.add_node("old", "gpu:99");
  for (int ask = 0; ask < asks; ++ask) builder.add_ask(fmt::format("k{}", ask), "team", "gpu:1");
  ClusterModel& model = builder.finish();
  PlannerMemory memory;
  const std::uint64_t before = model.nodes.visits();
  const std::vector<std::string> lines = lines_of(plan(model, memory, Time()));
  CHECK(std::ranges::count_if(lines, [](const std::string& line) { return line.ends_with(" old"); }) == asks);
  CHECK((model.nodes.visits() - before) / asks < 20);
}

}  // namespace troupe
