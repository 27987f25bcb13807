#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "runtime/rest/what_if/what_if_routes.hpp"
#include "runtime/what_if/over_grpc.hpp"
#include "tests/support/case_player.hpp"

namespace troupe {
namespace {

std::string lenders_and(const std::string& owner) {
  return "partitions: [{queues: [{name: root, submitacl: '*', queues: [{name: borrower}, " + owner + "]}]}]";
}

// A full node, and an ask whose queue has no guarantee.
struct WhatIfOverGrpc {
  WhatIfOverGrpc() {
    REQUIRE(player.play("register\n  " + lenders_and("{name: owner}") + R"(
node n1 vcore:2000
app squatter queue=root.borrower
app job queue=root.owner
ask squatter s1 vcore:1000 on=n1
sleep 1
ask squatter s2 vcore:1000 on=n1
ask job k1 vcore:1000
expect
  allocated squatter s{1..2} n1
  ? state *
)") == "");
  }

  HttpResponse post(const std::string& body) const {
    return api.handle({.method = "POST", .target = "/troupe/v1/what-if", .body = body});
  }
  nlohmann::json ask(const nlohmann::json& question) const {
    const HttpResponse response = post(question.dump());
    REQUIRE_MESSAGE(response.status == 200, response.body);
    return nlohmann::json::parse(response.body);
  }

  VirtualScheduler scheduler;
  CasePlayer player{scheduler};
  RestApi api{scheduler.gateway(),
              scheduler.health(),
              {what_if_routes(
                  [](const what_if::Question& question, const Gateway& gateway, const what_if::KeepGoing& keep_going) {
                    return answer_over_grpc(question, gateway, {}, keep_going);
                  })}};
};

TEST_CASE_FIXTURE(WhatIfOverGrpc, "what-if over gRPC names the victim that a reload then takes") {
  const std::string queues =
      lenders_and("{name: owner, resources: {guaranteed: {vcore: 1}}, properties: {preemption.delay: 1s}}");
  const nlohmann::json answer = ask({{"config", queues}});
  CHECK(answer["totals"] == nlohmann::json{{"started", 1}, {"evicted", 1}, {"waiting", 0}, {"failed", 0}});
  CHECK(answer["evicted"][0]["pod"] == "s2");
  CHECK(answer["evicted"][0]["for"] == nlohmann::json{{"pod", "k1"}, {"application", "job"}, {"queue", "root.owner"}});
  CHECK(answer["started"][0]["node"] == "n1");
  CHECK(player.play("expect quiet=5\n") == "");
  CHECK(scheduler.reconfigure(queues) == "");
  CHECK(player.play("expect\n  released squatter s2 PREEMPTED_BY_SCHEDULER\n") == "");
}

TEST_CASE_FIXTURE(WhatIfOverGrpc, "what-if over gRPC combines new nodes, a drain and a manifest, and cuts its lists") {
  CHECK(ask(nlohmann::json::object())["waiting"][0]["queue"] == "root.owner");
  const nlohmann::json answer =
      ask(nlohmann::json::parse(R"({"drain": ["n1"], "addNodes": [{"count": 2, "like": "n1"}], "limit": 1,
      "submit": ["{kind: Pod, metadata: {name: p, labels: {queue: root.owner}}, spec: {containers: [{resources: {limits: {cpu: 1}}}]}}"]})"));
  CHECK(answer["totals"] == nlohmann::json{{"started", 2}, {"evicted", 2}, {"waiting", 0}, {"failed", 0}});
  CHECK(answer["evicted"].size() == 1);
  CHECK(answer["evicted"][0]["replacement"]["node"].get<std::string>().starts_with("n1-new-"));
}

TEST_CASE_FIXTURE(WhatIfOverGrpc, "a what-if that cannot be answered gets 400 with its cause") {
  for (const auto& [body, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "not JSON"},
           {"[]", "must be an object"},
           {R"({"drian": []})", "is unknown"},
           {R"({"drain": "n1"})", "must be a list"},
           {R"({"drain": ["n9"]})", "there is no node"},
           {R"({"addNodes": [{"count": 0, "like": "n1"}]})", "count must be from 1 to 5000"},
           {R"({"addNodes": [{"count": 5000, "like": "n1"}, {"count": 1, "like": "n1"}]})", "at most 5000 nodes"},
           {R"({"within": "8d"})", "from 1s to 7d"},
           {R"({"partition": "other"})", "there is no partition"},
           {R"({"config": "partitions: [{name: other, queues: [{name: a}]}]"})", "all its work would fail"},
           {R"({"config": "partitions: [{queues: [{name: 'a b'}]}]"})", "not valid"},
           {std::string((8U << 20U) + 1, ' '), "at most 8 MiB"}}) {
    const HttpResponse response = post(body);
    const std::string expected = cause;
    CHECK(response.status == 400);
    CHECK_MESSAGE(response.body.find(expected) != std::string::npos, expected, " is not in ", response.body);
  }
}

}  // namespace
}  // namespace troupe
