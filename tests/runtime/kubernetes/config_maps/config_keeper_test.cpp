#include "runtime/kubernetes/config_maps/config_keeper.hpp"

#include <deque>
#include <list>
#include <random>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "tests/support/project_files.hpp"
#include "tests/support/virtual_scheduler.hpp"

namespace troupe::kube {
namespace {

using MapData = std::map<std::string, std::string>;

std::string queue_named(const std::string& name) { return "partitions: [{queues: [{name: " + name + "}]}]"; }

// The API server's part in keeping the copy, and the processes that use it.
struct KeeperCluster {
  struct Replica {
    explicit Replica(KeeperCluster& cluster)
        : gateway(cluster.clock.core(), nullptr, Platform::Kubernetes),
          keeper(gateway, "troupe", {"yunikorn", "host"},
                 {[&cluster](Call call, ApiClient::OnAnswer on_answer) {
                    cluster.due.emplace_back([&cluster, call = std::move(call), on_answer = std::move(on_answer)] {
                      on_answer(cluster.answer(call));
                    });
                  },
                  [&cluster](std::chrono::nanoseconds /*delay*/, ApiClient::Task task) {
                    cluster.timers.push_back(std::move(task));
                  }}) {}

    std::string queue() const {
      return gateway.registration()->configuration->partitions.at(0).root.children.at(0).name;
    }
    bool shows_refusal() const { return !gateway.refusals().empty(); }

    Gateway gateway;
    ConfigKeeper keeper;
  };

  Answer answer(const Call& call) {
    if (call.path.ends_with("/events")) {
      const auto event = nlohmann::json::parse(call.body);
      events.push_back(event["type"].get<std::string>() + ' ' + event["regarding"]["name"].get<std::string>() + ": " +
                       event["note"].get<std::string>());
      return {201};
    }
    if (failure != 0) return {failure};
    if (call.method == Method::Get) return stored.is_null() ? Answer{404} : Answer{200, stored.dump()};
    if (before_write) std::exchange(before_write, nullptr)();
    auto body = nlohmann::json::parse(call.body);
    const auto version = [](const nlohmann::json& map) {
      return map.is_null() ? "" : map["metadata"].value("resourceVersion", "");
    };
    if (version(body) != version(stored)) return {409};
    stored = std::move(body);
    stored["metadata"]["resourceVersion"] = std::to_string(++writes);
    return {200};
  }

  void settle() {
    while (!due.empty()) {
      const ApiClient::Task task = std::move(due.front());
      due.pop_front();
      task();
    }
    clock.core().advance(std::chrono::seconds(1));
  }

  void ring_timers() {
    due = std::exchange(timers, {});
    settle();
  }

  Replica& start(const MapData& data) {
    Replica& replica = replicas.emplace_back(*this);
    replica.keeper.maps().put({.name = "yunikorn-configs", .data = data});
    replica.keeper.start([] {});
    settle();
    return replica;
  }

  Replica& take_over(Replica& replica) {
    replica.keeper.catch_up([&] { replica.keeper.lead(); });
    settle();
    return replica;
  }

  void show(Replica& replica, const MapData& data) {
    replica.keeper.maps().put({.name = "yunikorn-configs", .data = data});
    replica.keeper.maps_changed();
    settle();
  }

  LastGood copy() const { return read_last_good(stored.dump()).content; }

  const MapData first{{"queues.yaml", queue_named("first")}, {"kubernetes.qps", "7"}};
  const MapData second{{"queues.yaml", queue_named("second")}};
  const MapData bad{{"queues.yaml", "oops: 1"}};

  VirtualScheduler clock;
  std::list<Replica> replicas;
  std::deque<ApiClient::Task> due;
  std::deque<ApiClient::Task> timers;
  nlohmann::json stored;
  int writes = 0;
  int failure = 0;  // the status of every call about the copy
  ApiClient::Task before_write;
  std::vector<std::string> events;
};

TEST_CASE_FIXTURE(KeeperCluster,
                  "config: a refusal is shown by every replica, posted by the leader, and cleared by a revert") {
  Replica& leader = take_over(start(first));
  Replica& standby = start(first);
  for (Replica* each : {&leader, &standby}) {
    show(*each, bad);
    CHECK((each->shows_refusal() && each->queue() == "first"));
  }
  REQUIRE(events.size() == 1);
  CHECK((events[0].starts_with("Warning yunikorn-configs: ") && absl::StrContains(events[0], "oops")));
  for (Replica* each : {&leader, &standby}) {
    show(*each, first);
    CHECK_FALSE(each->shows_refusal());
  }
  CHECK(events.back() == "Normal yunikorn-configs: The configuration is valid again.");
  CHECK(writes == 1);
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a new process learns since when its configuration has been in force") {
  const auto first_load_of = [&](const MapData& data) {
    Time found{};
    start(data).keeper.find_first_load([&](Time time) { found = time; });
    settle();
    return found;
  };
  CHECK(first_load_of(first) == never);
  const Time loaded = clock.core().now();
  take_over(start(first));
  take_over(start(first));
  CHECK(first_load_of(first) == loaded);
  CHECK(first_load_of(second) == never);
  failure = 503;
  CHECK(first_load_of(first) == never);
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a new process starts from the last good one, which only a leader writes") {
  Replica& leader = start(first);
  CHECK(writes == 0);
  take_over(leader);
  Replica& next = take_over(start(bad));
  CHECK((next.queue() == "first" && next.keeper.settings().qps == 7 && next.shows_refusal()));
  CHECK((events.size() == 1 && writes == 1));
  show(next, second);
  CHECK((next.queue() == "second" && !next.shows_refusal()));
  CHECK(copy().queues == queue_named("second"));
}

TEST_CASE_FIXTURE(KeeperCluster, "config: with no usable copy the start fails, and the copy is left as it is") {
  const auto check_fails = [&](const char* cause) {
    const nlohmann::json before = stored;
    CHECK_THROWS_WITH(start(bad), doctest::Contains(cause));
    CHECK(absl::StrContains(events.back(), "cannot start"));
    CHECK(stored == before);
  };
  check_fails("there is no ConfigMap troupe-last-good");
  take_over(start(first));
  failure = 403;
  check_fails("HTTP 403");
  failure = 0;
  stored["binaryData"]["queues.gz"] = "AAAA";
  check_fails("troupe-last-good is damaged: cannot unpack queues.gz");
  stored["binaryData"].erase("queues.gz");
  check_fails("queues.gz is missing");
  stored["data"]["version"] = "2";
  check_fails("has version 2, from a newer Troupe");
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a leader replaces a damaged copy, but not a newer Troupe's") {
  Replica& leader = take_over(start(first));
  stored["data"]["version"] = "2";
  show(leader, second);
  CHECK((writes == 1 && timers.empty()));
  stored["data"]["version"] = "x";
  show(leader, first);
  CHECK(copy().queues == queue_named("first"));
}

TEST_CASE_FIXTURE(KeeperCluster, "config: failed calls are retried, with the latest configuration") {
  failure = 403;
  Replica& leader = take_over(start(first));
  show(leader, second);
  show(leader, bad);
  CHECK((leader.queue() == "second" && timers.size() == 1));
  failure = 0;
  ring_timers();
  CHECK((copy().queues == queue_named("second") && timers.empty()));

  failure = 503;
  const Replica& next = start(bad);
  CHECK(next.gateway.registration() == nullptr);
  failure = 0;
  ring_timers();
  CHECK(next.queue() == "second");
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a stale configuration never replaces a later copy") {
  Replica& leader = take_over(start(first));
  Replica& standby = start(first);
  SUBCASE("a standby that missed a good one takes the copy") {
    show(leader, second);
    show(standby, bad);
  }
  SUBCASE("a standby that saw one which the leader did not save writes it") {
    show(standby, second);
    show(standby, bad);
  }
  take_over(standby);
  CHECK((standby.queue() == "second" && standby.shows_refusal()));
  CHECK(copy().queues == queue_named("second"));
}

TEST_CASE_FIXTURE(KeeperCluster, "config: two schedulers in a namespace share the copy") {
  Replica& one = take_over(start(first));
  Replica& other = take_over(start(first));
  before_write = [&] { show(other, second); };
  show(one, second);
  REQUIRE(timers.size() == 1);
  ring_timers();
  CHECK((writes == 2 && timers.empty() && copy().queues == queue_named("second")));
}

TEST_CASE_FIXTURE(KeeperCluster,
                  "config: without hot refresh nothing is loaded, but for the repair of a refused start") {
  MapData frozen = first;
  frozen["service.enableConfigHotRefresh"] = "false";
  Replica& leader = take_over(start(frozen));
  show(leader, second);
  CHECK((leader.queue() == "first" && writes == 1));
  CHECK(absl::StrContains(events.back(), "loaded only at a restart"));
  show(leader, bad);
  CHECK(leader.shows_refusal());

  Replica& next = take_over(start(bad));
  show(next, second);
  CHECK((next.queue() == "second" && copy().queues == queue_named("second")));
  show(leader, second);
  CHECK(copy().queues == queue_named("second"));
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a copy is packed, and one that still does not fit is reported") {
  Replica& leader = take_over(start({{"queues.yaml", queue_named("first") + " #" + std::string(3 << 20, 'x')}}));
  CHECK(copy().queues.size() > max_config_map_bytes);
  std::minstd_rand random;
  std::string noise(max_config_map_bytes + 1000, ' ');
  for (char& byte : noise) byte = static_cast<char>(random() >> 8);
  show(leader, {{"queues.yaml", queue_named("second") + " #" + absl::Base64Escape(noise)}});
  CHECK((leader.queue() == "second" && writes == 1 && timers.empty()));
  CHECK(absl::StrContains(events.back(), "too large"));
}

TEST_CASE_FIXTURE(KeeperCluster, "config: each warning is posted once, on its own map, and ten at most") {
  Replica& leader = take_over(start(first));
  leader.keeper.maps().put({.name = "yunikorn-defaults", .data = {{"queues.yml", "x"}}});
  show(leader, first);
  show(leader, {{"queues.yaml", queue_named("second")}, {"kubernetes.qps", "7"}});
  REQUIRE(events.size() == 1);
  CHECK(events[0].starts_with("Warning yunikorn-defaults: \"queues.yml\" has no effect"));
  MapData many = first;
  for (int number = 0; number < 30; ++number) many["unknown" + std::to_string(number)] = "x";
  show(leader, many);
  CHECK(events.size() == 11);
}

TEST_CASE_FIXTURE(KeeperCluster, "config: a copy that was saved in version 1 opens whole") {
  stored = nlohmann::json::parse(text_of(project_path("tests/runtime/kubernetes/config_maps/last_good_v1.json")));
  const Replica& replica = start(bad);
  CHECK(replica.gateway.registration()->configuration->text ==
        "partitions: [{queues: [{name: etl, submitacl: '*', resources: {max: {cpu: 2}}}]}]\n");
  CHECK(replica.keeper.settings().extra == MapData{{"kubernetes.qps", "50"}, {"service.clusterId", "saved"}});
}

}  // namespace
}  // namespace troupe::kube
