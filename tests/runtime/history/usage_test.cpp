#include <random>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "tests/runtime/history/history_rig.hpp"

namespace troupe::history {
namespace {

TEST_CASE_FIXTURE(HistoryRig, "usage: it adds up by queue, user and namespace, and follows a resize") {
  play(
      "app a queue=root.batch user=ann tag.namespace=x\nask a k memory:2\napp b queue=root.prod user=ann\nask b k "
      "memory:1");
  pass(90);
  play("ask a k memory:3 on=n1");
  pass(30);
  CHECK(column(get("/usage?by=queue").at("items"), "queue") == "root.batch root.prod");
  CHECK(column(get("/usage?by=user").at("items"), "user") == "ann");
  CHECK(used("queue=root.prod") == 120);
  CHECK(used("by=user") == 390);
  CHECK(used("by=user&namespace=x") == 270);
  CHECK(used("since=1m") == 210);
  CHECK(used("until=1m") == 180);
  const auto series = get("/usage/series?since=2m&resource=memory&top=1");
  CHECK(series.at("items").at(0).at("seconds").at(1).get<double>() == doctest::Approx(150).epsilon(0.001));
  CHECK(series.at("others").at(1).get<double>() == doctest::Approx(60));
  CHECK(scheduler->get("/ws/v1/metrics")
            .body.find(R"(troupe_resource_seconds_total{queue="root.batch",resource="memory"} 270)") !=
        std::string::npos);
  CHECK(scheduler->get("/troupe/v1/partition/default/usage?since=30").status == 400);
}

TEST_CASE_FIXTURE(HistoryRig, "usage: an old window moves back to the hour or the day, and says so") {
  constexpr int hours = 50 * 24;
  play("app a queue=root.batch\nask a k memory:1");
  pass(1);
  start(std::chrono::hours(hours) + std::chrono::minutes(30) - std::chrono::seconds(1));
  play("app a queue=root.batch\nask a k memory:1 on=n1");
  CHECK(used("since=100d") == hours * 3600 + 1800);
  for (const char* since : {"45m", "170m", "10h", "30d", "40d"}) {
    const auto usage = get(fmt::format("/usage?since={}", since));
    const double window =
        static_cast<double>(usage.at("until").get<std::int64_t>() - usage.at("since").get<std::int64_t>()) / 1e9;
    CHECK_MESSAGE(usage.at("items").at(0).at("seconds").at("memory").get<double>() == doctest::Approx(window), since);
  }
  CHECK(used("since=10h") == 10 * 3600 + 1800);
  CHECK(used("since=2027-02-01&until=2027-02-03") == 2 * 86'400);
  CHECK(used("since=2030-01-01") == 0);
}

TEST_CASE("usage: each second counts once, whenever the scheduler is killed") {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 dice(seed);
    HistoryRig rig;
    std::map<std::string, Time> running;
    double expected = 0;
    const auto now = [&] { return rig.scheduler->core().now(); };
    const auto stop = [&](const std::string& key) { expected += in_seconds(now() - running.extract(key).mapped()); };
    rig.play("app job queue=root.batch\nask job first memory:1");
    running["first"] = now();
    rig.pass(1);
    for (int step = 0; step < 25; ++step) {
      const std::uint64_t roll = dice() % 10;
      if (roll < 4 && running.size() < 10) {
        running[fmt::format("p{}", step)] = now();
        rig.play(fmt::format("ask job p{} memory:1", step));
      } else if (roll < 6 && running.size() > 1) {
        rig.play("release job " + running.rbegin()->first);
        stop(std::string(running.rbegin()->first));
      } else if (roll < 9) {
        // Some processes die again before the shim has reported everything.
        for (std::uint64_t deaths = 1 + dice() % 2; deaths > 0; --deaths) {
          rig.start(std::chrono::seconds(dice() % 200));
          rig.pass(static_cast<int>(dice() % 3));
        }
        rig.play("app job queue=root.batch");
        for (const auto& [key, since] : running) {
          rig.play(fmt::format("ask job {} memory:1 on=n1", key));
          rig.pass(static_cast<int>(dice() % 2));
        }
      } else {
        rig.used();
      }
      rig.pass(1 + static_cast<int>(dice() % 40));
    }
    while (!running.empty()) stop(std::string(running.begin()->first));
    CHECK(std::abs(rig.used() - expected) < 0.6);
    CHECK(rig.get("/runs").at("total") == 1);
  }
}

}  // namespace
}  // namespace troupe::history
