#include <set>
#include <utility>

#include <doctest/doctest.h>

#include "bench/workloads/catalog.hpp"
#include "bench/workloads/cluster.hpp"

namespace troupe::bench {
namespace {

std::string selected(const std::vector<std::string>& names, const Inputs& inputs) {
  std::string list;
  for (const Workload& workload : select_workloads(names, inputs)) list += std::string(workload.name) + " ";
  return list;
}

TEST_CASE("churn runs only when named, and openb only with a trace") {
  CHECK(selected({}, {}) == "burst tenants gangs full restart latency preemption backlog ");
  CHECK(selected({}, {.trace = OpenbTrace{}}).ends_with("backlog openb compact "));
  CHECK(selected({"churn", "burst"}, {}) == "churn burst ");
  CHECK_THROWS_WITH(selected({"openb"}, {}), doctest::Contains("pass --nodes"));
  CHECK_THROWS_WITH(selected({"bust"}, {}), doctest::Contains("no workload 'bust'; choose from floor, burst, tenants"));
}

TEST_CASE("a hundred applications in a row use every team queue") {
  std::set<std::string> queues;
  for (const Application& application : team_applications(100, 1234)) queues.insert(application.queue);
  CHECK(queues.size() == 100);
}

TEST_CASE("the backlog has 2,000 shapes, and no node is large enough for one") {
  std::set<std::pair<std::int64_t, std::int64_t>> shapes;
  int out_of_range = 0;
  for (int application = 0; application < 1000; ++application) {
    for (int position = 0; position < 100; ++position) {
      const Size shape = unplaceable_shape(application, position);
      shapes.emplace(shape.vcore, shape.memory);
      if (shape.fits_in(node_size) || !shape.fits_in(node_size * 2)) ++out_of_range;
    }
  }
  CHECK(shapes.size() == 2000);
  CHECK(out_of_range == 0);
}

TEST_CASE("the smallest amounts of two neighbours in the backlog would fit") {
  const Size wide = unplaceable_shape(3, 0);
  const Size tall = unplaceable_shape(3, 1);
  CHECK(Size{.vcore = tall.vcore, .memory = wide.memory}.fits_in(standard_pod));
}

}  // namespace
}  // namespace troupe::bench
