#include "runtime/demo/demo_cluster.hpp"

#include <doctest/doctest.h>

#include "tests/support/virtual_scheduler.hpp"

namespace troupe {

TEST_CASE("the demo goes on completing jobs and gangs, and shows a gang that times out") {
  using namespace std::chrono_literals;
  VirtualScheduler scheduler;
  REQUIRE(scheduler.register_with(std::string(DemoCluster::configuration)) == "");
  std::vector<std::string> lines;
  DemoCluster cluster([&](const WireRequest& request) { scheduler.send(request); },
                      [&](const std::string& line) { lines.push_back(line); });
  const auto run_for = [&](Duration length) {
    lines.clear();
    for (const Time end = scheduler.core().now() + length; scheduler.core().now() < end;
         scheduler.core().advance(50ms)) {
      cluster.advance(scheduler.core().now());
      for (const WireResponse& response : scheduler.take_responses()) cluster.take(response);
    }
  };
  const auto saw = [&](std::string_view kind, std::string_view state) {
    return std::any_of(lines.begin(), lines.end(),
                       [&](const std::string& line) { return line.starts_with(kind) && line.ends_with(state); });
  };
  run_for(5min);
  run_for(1min);
  for (const char* kind : {"spark", "training", "notebook", "ray"}) CHECK_MESSAGE(saw(kind, "Completed"), kind);
  CHECK(saw("oversized", "Failed"));
}

}  // namespace troupe
