#pragma once

#include <cmath>
#include <optional>
#include <string>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "runtime/history/database.hpp"
#include "tests/support/case_player.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe::history {

// A scheduler that keeps its history in a file, and can be killed.
struct HistoryRig {
  static constexpr const char* cluster = R"(
register
  partitions:
    - queues:
        - {name: batch, submitacl: "*"}
        - {name: small, submitacl: "*", resources: {max: {memory: 2}}}
        - name: prod
          submitacl: "*"
          resources: {guaranteed: {memory: 10}}
          properties: {preemption.delay: 1s}
node n1 memory:10
)";

  HistoryRig() { start(); }

  // The last process is killed, and so stores nothing more.
  void start(Duration after = {}) {
    const Duration ahead = scheduler ? scheduler->core().now() + after - origin : Duration();
    scheduler.emplace(1, SchedulerOptions{.completing_timeout = std::chrono::seconds(1)}, options, ahead);
    origin = scheduler->core().now() - ahead;
    player.emplace(*scheduler);
    play(cluster);
  }

  void play(const std::string& steps) {
    REQUIRE(player->play(steps) == "");
    scheduler->core().run();
  }
  // Lets time pass, and the history work as its threads would.
  void pass(int seconds) {
    for (int second = 0; second < seconds; ++second) {
      scheduler->core().advance(std::chrono::seconds(1));
      scheduler->history().record();
      scheduler->history().write();
    }
  }

  nlohmann::json get(const std::string& path) const {
    const HttpResponse response = scheduler->get("/troupe/v1/partition/default" + path);
    REQUIRE_MESSAGE(response.status == 200, response.body);
    return nlohmann::json::parse(response.body);
  }
  nlohmann::json run_of(const std::string& application) const { return get("/application/" + application + "/run"); }
  // The values of one field in a list, between spaces.
  static std::string column(const nlohmann::json& items, const char* field) {
    std::string text;
    for (const auto& each : items) text += (text.empty() ? "" : " ") + each.value(field, "-");
    return text;
  }
  // The player lets a millisecond pass for each verdict, so this is rounded.
  double used(const std::string& query = "", const char* type = "memory") const {
    double total = 0;
    for (const auto usage = get("/usage?" + query); const auto& row : usage.at("items"))
      total += row.at("seconds").value(type, 0.0);
    return std::round(total);
  }
  void tamper(const std::string& statement) const { Database(options.location).execute({statement}); }

  TestFolder folder;
  Options options{Location::parse(folder.path() + "/my history=1.db")};
  Time origin;
  std::optional<VirtualScheduler> scheduler;
  std::optional<CasePlayer> player;
};

}  // namespace troupe::history
