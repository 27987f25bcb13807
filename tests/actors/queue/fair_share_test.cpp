#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/engine/past_use_saver.hpp"
#include "runtime/records/past_use_text.hpp"
#include "tests/runtime/client/terminal.hpp"

namespace troupe {
namespace {

struct SharedCluster : client::Terminal {
  void begin(const std::string& children, const std::string& half_life = "1h") {
    registration = fmt::format(R"(register
  partitions:
    - placementrules: [{{name: provided, create: true}}]
      queues: [{{name: root, submitacl: "*", properties: {{fairshare.halfLife: "{}"}}, queues: [{}]}}]
node n1 gpu:8
)",
                               half_life, children);
    play(registration);
  }
  void use(const std::string& owner, int gpus, int seconds) {
    play(fmt::format("app past {}\nask past k gpu:{}\nsleep {}\nremove-app past\nsleep 0.001", owner, gpus, seconds));
  }
  // Lets both ask for the whole node, the first one sooner and more. Returns whether the second gets it.
  bool second_wins(const std::string& first, const std::string& second) {
    play(fmt::format(
        "drain n1\napp one {}\nask one k{{1..3}} gpu:8\napp two {}\nask two k gpu:8\nsleep 1\nundrain n1\nsleep 0.1",
        first, second));
    const bool wins = get("/application/two").at("status") == "running";
    play("remove-app two\nremove-app one\nsleep 0.001");
    return wins;
  }
  nlohmann::json get(const std::string& path) {
    return nlohmann::json::parse(fetch("/troupe/v1/partition/default" + path, {}).body);
  }
  double past_use(const std::string& queue) {
    for (const auto& each : get("/queues")) {
      if (each.at("queueName") == queue) return each.at("fairShare").at("pastUse");
    }
    return -1;
  }

  std::string registration;
};

TEST_CASE_FIXTURE(SharedCluster,
                  "fair share: past use halves in each half-life, and orders siblings only if it is set") {
  begin("{name: hog}, {name: modest}");
  use("queue=root.hog", 8, 3600);
  CHECK(past_use("root.hog") == doctest::Approx(0.5));
  play("sleep 3600");
  CHECK(past_use("root.hog") == doctest::Approx(0.25));
  CHECK(type({client::Command::Queues}).find("root.hog                   25%        50%     1h0m0s") !=
        std::string::npos);
  CHECK(second_wins("queue=root.hog", "queue=root.modest"));

  begin("{name: hog}, {name: modest}", "0");
  use("queue=root.hog", 8, 3600);
  CHECK(!second_wins("queue=root.hog", "queue=root.modest"));
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: an unused guarantee goes first, and a larger one allows more past use") {
  begin("{name: hog, resources: {guaranteed: {gpu: 6}}}, {name: modest}");
  use("queue=root.hog", 8, 3600);
  CHECK(second_wins("queue=root.modest", "queue=root.hog"));
  CHECK(get("/queues").at(1).at("fairShare").at("fairPart") == 0.875);

  use("queue=root.modest", 8, 1800);
  CHECK(past_use("root.hog") > past_use("root.modest"));
  play(
      "drain n1\napp m queue=root.modest\nask m k{1..8} gpu:1\napp h queue=root.hog\nask h k{1..8} gpu:1\nundrain "
      "n1\nsleep 1");
  CHECK(get("/application/h").at("allocations") == 8);
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: a maximum holds for the queue that goes first") {
  begin("{name: hog}, {name: modest, resources: {max: {gpu: 2}}}");
  use("queue=root.hog", 8, 60);
  play(
      "drain n1\napp h queue=root.hog\nask h k{1..8} gpu:1\napp m queue=root.modest\nask m k{1..8} gpu:1\nundrain "
      "n1\nsleep 1");
  CHECK(get("/application/m").at("allocations") == 2);
  CHECK(type({.command = client::Command::Why, .object = "h"})
            .find("root.modest has used less, and at equal priority is tried first.") != std::string::npos);
}

TEST_CASE_FIXTURE(SharedCluster,
                  "fair share: a leaf orders its users, also as one overtakes another with no news in it") {
  begin("{name: team}, {name: other}");
  use("queue=root.team user=ann", 8, 60);
  CHECK(second_wins("queue=root.team user=ann", "queue=root.team user=bob"));

  play(R"(
app steady queue=root.team user=bob
ask steady k gpu:2
app filler queue=root.other
ask filler k gpu:6
sleep 1
app bobs queue=root.team user=bob
ask bobs k gpu:6
app anns queue=root.team user=ann
ask anns k gpu:6
sleep 1
)");
  CHECK(get("/application/bobs/why").at("position") == 1);
  CHECK(get("/application/anns/why").at("fairShare").back().at("ahead") == 1);
  play("sleep 1800\nrelease filler k\nsleep 1");
  CHECK(get("/application/anns").at("status") == "running");
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: it orders whole gangs too") {
  begin("{name: team, properties: {gang.placement: whole}}");
  use("queue=root.team user=ann", 8, 60);
  play(R"(
drain n1
app anns queue=root.team user=ann gang=gpu:8
ask anns p{1..2} gpu:4 placeholder group=g
app bobs queue=root.team user=bob gang=gpu:8
ask bobs p{1..2} gpu:4 placeholder group=g
sleep 1
undrain n1
sleep 1
)");
  CHECK(get("/application/bobs").at("allocations") == 2);
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: a gang with some of its placeholders does not lose its turn for them") {
  begin("{name: team}", "10s");
  play(R"(
app blocker queue=root.team user=cy
ask blocker k gpu:4
app anns queue=root.team user=ann gang=gpu:8
ask anns p{1..2} gpu:4 placeholder group=g
sleep 1
app bobs queue=root.team user=bob gang=gpu:8
ask bobs p{1..2} gpu:4 placeholder group=g
sleep 3
release blocker k
sleep 1
)");
  CHECK(get("/application/anns").at("allocations") == 2);
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: it outlives a dynamic queue, a reload and a new registration") {
  begin("{name: modest}");
  use("queue=root.hog user=ann", 8, 3600);
  play("sleep 60");
  CHECK(past_use("root.hog") == -1);
  play("reconfigure" + registration.substr(8, registration.find("node n1") - 8) + "  # changed");
  play(registration);
  CHECK(second_wins("queue=root.hog user=ann", "queue=root.hog user=bob"));
  CHECK(past_use("root.hog") == doctest::Approx(0.494).epsilon(0.001));
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: after a restart, the time between counts for what still runs") {
  begin("{name: a}, {name: b}");
  PastUseSaver saver(scheduler->gateway());
  play("app a queue=root.a\nask a k gpu:4\napp b queue=root.b\nask b k gpu:4\nsleep 3600");
  const std::string saved = saver.take_due().value();
  CHECK(!saver.take_due());

  scheduler.emplace(1, SchedulerOptions(), history::Options(), std::chrono::hours(2));
  scheduler->gateway().restore_past_use(read_past_use(saved));
  play(registration + "app a queue=root.a\nask a k gpu:4 on=n1\napp b queue=root.b\nask b new gpu:4\nsleep 0.001");
  CHECK(past_use("root.a") == doctest::Approx(0.375));
  CHECK(past_use("root.b") == doctest::Approx(0.125));
}

TEST_CASE_FIXTURE(SharedCluster, "fair share: what version 1 has saved is read, and a later version is not") {
  scheduler->gateway().restore_past_use(read_past_use(R"({"version":1,"partitions":{"default":{"root":{},"root.a":{
      "own":{"halfLife":3600000000000,"time":1799996400000000000,"average":{"gpu":4.0},"current":{"gpu":2}},
      "users":{"ann":{"halfLife":3600000000000,"time":1799996400000000000,"average":{"gpu":2.0}}}}}}})"));
  begin("{name: a}");
  CHECK(past_use("root.a") == doctest::Approx(0.25));
  const auto user = get("/queues").at(1).at("fairShare").at("users").at(0);
  CHECK(user.at("user") == "ann");
  CHECK(user.at("pastUse").get<double>() == doctest::Approx(0.125));
  CHECK_THROWS_WITH(read_past_use(R"({"version":2})"), doctest::Contains("from a newer Troupe"));
  CHECK_THROWS_WITH(read_past_use(R"({"version":1,"partitions":{"p":{"q":{"own":3}}}})"), "it is damaged");
}

}  // namespace
}  // namespace troupe
