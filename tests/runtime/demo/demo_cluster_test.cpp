#include "runtime/demo/demo_cluster.hpp"

#include <doctest/doctest.h>

#include "tests/support/virtual_scheduler.hpp"

namespace troupe {

TEST_CASE("the demo shows each of its scenes in the first 10 seconds, and again laps later, with no pile-up") {
  using namespace std::chrono_literals;
  constexpr Duration step = 100ms;
  VirtualScheduler scheduler;
  REQUIRE(scheduler.register_with(std::string(demo::configuration())) == "");
  std::string story;
  DemoCluster cluster([&](const WireRequest& request) { scheduler.send(request); },
                      [&](const std::string& line) { story += line + "\n"; });
  const auto run_for = [&](Duration length) {
    for (; length > Duration(); length -= step) {
      cluster.advance(scheduler.core().now());
      scheduler.core().advance(step);
      for (const WireResponse& response : scheduler.take_responses()) cluster.take(response);
    }
  };
  const auto get = [&](const std::string& path) { return scheduler.get("/troupe/v1/partition/default/" + path).body; };
  // Each is a route, and what it has to show for two seconds or more.
  const auto scenes_of = [](const std::string& lap) {
    return std::vector<std::pair<std::string, std::string>>{
        {"queues", R"("borrowed":{"nvidia.com/gpu")"},
        {"application/train-recommender-" + lap, R"("stage":"replacing")"},
        {"application/train-vision-" + lap + "/why", "gang-incomplete"},
        {"application/train-vision-" + lap, R"("status":"failed")"},
        {"application/notebook-churn-study/why", "queue-max"},
        {"application/spark-dashboards/why", "user-limit"},
        {"application/train-llm-70b/why", "never-fits"}};
  };
  for (const std::string lap : {"1", "5"}) {
    story.clear();
    const auto scenes = scenes_of(lap);
    std::vector<Duration> shown(scenes.size());
    for (int look = 0; look < 21; ++look) {
      run_for(500ms);
      for (std::size_t index = 0; index < scenes.size(); ++index) {
        if (get(scenes[index].first).find(scenes[index].second) != std::string::npos) shown[index] += 500ms;
      }
    }
    INFO(story);
    for (std::size_t index = 0; index < scenes.size(); ++index) {
      CHECK_MESSAGE(shown[index] >= 2s, scenes[index].second);
    }
    CHECK(story.find("to preemption") != std::string::npos);
    run_for(2 * demo::lap_length - 10500ms);
    for (const demo::JobKind& kind : demo::timetable()) {
      if (kind.stays()) continue;
      const std::string name = std::string(kind.name) + "-" + lap;
      CHECK_MESSAGE(get("application/" + name).find("finishedTime") != std::string::npos, name);
    }
    run_for(2 * demo::lap_length);
  }
}

}  // namespace troupe
