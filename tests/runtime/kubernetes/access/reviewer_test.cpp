#include "runtime/kubernetes/access/reviewer.hpp"

#include <deque>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace troupe::kube {
namespace {

struct Reviews {
  using Outcome = AccessDecision::Outcome;

  static constexpr const char* alice = R"({"status": {"authenticated": true, "user":
      {"username": "alice", "uid": "7", "groups": ["staff"], "extra": {"scopes": ["a", "b"]}}}})";
  static constexpr const char* nobody = R"({"status": {"user": {}, "error": "invalid bearer token"}})";
  static constexpr const char* yes = R"({"status": {"allowed": true}})";
  static constexpr const char* no = R"({"status": {"allowed": false}})";

  void check(const std::string& token, const std::string& path = "/ws/v1/config", const std::string& client = "c") {
    reviewer.check({token, "get", path, client},
                   [this](const auto& decision) { outcomes.push_back(decision.outcome); });
  }

  // Answers the oldest call, and returns its spec.
  nlohmann::json answer(const std::string& body, int status = 201) {
    REQUIRE_FALSE(calls.empty());
    const auto [call, on_answer] = calls.front();
    calls.pop_front();
    on_answer({status, body});
    return nlohmann::json::parse(call.body).at("spec");
  }

  // Returns how many of the new tokens were reviewed.
  int flood(int count, const std::string& client) {
    int reviewed = 0;
    while (count-- > 0) {
      check(std::to_string(outcomes.size()), "/ws/v1/config", client);
      for (; !calls.empty(); ++reviewed) answer(nobody);
    }
    return reviewed;
  }

  AccessReviewer::Instant now;
  std::deque<std::pair<Call, std::function<void(Answer)>>> calls;
  std::vector<Outcome> outcomes;
  AccessReviewer reviewer{{[this](const Call& call, const auto& on_answer) { calls.emplace_back(call, on_answer); },
                           [this] { return now; }}};
};

}  // namespace

TEST_CASE_FIXTURE(Reviews, "a token is reviewed once, with all that is known of its user, until the grant expires") {
  check("t");
  check("t");
  CHECK(answer(alice) == nlohmann::json{{"token", "t"}});
  CHECK(answer(yes) == nlohmann::json::parse(R"({"user": "alice", "uid": "7", "groups": ["staff"],
      "extra": {"scopes": ["a", "b"]}, "nonResourceAttributes": {"verb": "get", "path": "/ws/v1/config"}})"));
  check("t");
  CHECK(calls.empty());
  CHECK(outcomes == std::vector(3, Outcome::Allowed));

  check("t", "/debug/fullstatedump");
  answer(no);
  CHECK(outcomes.back() == Outcome::Forbidden);

  now += grant_lifetime;
  check("t");
  answer(nobody);
  CHECK(outcomes.back() == Outcome::Unauthenticated);
}

TEST_CASE_FIXTURE(Reviews, "refusals are kept briefly") {
  check("bad");
  answer(nobody);
  check("t");
  answer(alice);
  answer(no);
  check("bad");
  check("t");
  CHECK(calls.empty());
  CHECK(outcomes ==
        std::vector{Outcome::Unauthenticated, Outcome::Forbidden, Outcome::Unauthenticated, Outcome::Forbidden});
  now += AccessReviewer::refusal_lifetime;
  check("t");
  answer(yes);
  CHECK(outcomes.back() == Outcome::Allowed);
}

TEST_CASE_FIXTURE(Reviews, "without a clear answer nobody gets in, and nothing is kept") {
  for (const bool authenticated : {false, true}) {
    for (const auto& [body, status] : {std::pair{"", 0}, {yes, 403}, {alice, 500}, {"{}", 201}, {"<html>", 200}}) {
      check(std::to_string(authenticated ? outcomes.size() : 0));
      if (authenticated) answer(alice);
      answer(body, status);
    }
  }
  CHECK(outcomes == std::vector(10, Outcome::Unavailable));
}

TEST_CASE_FIXTURE(Reviews, "callers without rights are limited, and cannot use up a reader's reviews") {
  check("reader");
  answer(alice);
  answer(yes);
  now += std::chrono::minutes(1);

  SUBCASE("in rate") {
    CHECK(flood(500, "one") == 100);
    CHECK(flood(500, "two") == 100);
    CHECK(flood(500, "three") == 0);
    now += std::chrono::seconds(1);
    CHECK(flood(500, "one") == 10);
  }
  SUBCASE("in flight") {
    for (int count = 0; count < 50; ++count) check(std::to_string(count));
    CHECK(calls.size() == AccessReviewer::max_in_flight);
    calls.clear();
  }
  CHECK(outcomes.back() == Outcome::Unavailable);
  check("reader", "/ws/v1/config", "one");
  answer(alice);
  answer(yes);
  CHECK(outcomes.back() == Outcome::Allowed);
}

TEST_CASE("a full cache drops its oldest entry") {
  ExpiringCache<int> cache(2, std::chrono::seconds(1));
  for (const char* key : {"a", "b", "a", "c"}) cache.put(key, 1, {});
  CHECK(cache.find("b", {}) == nullptr);
  CHECK(cache.find("a", {}) != nullptr);
  CHECK(cache.find("c", {}) != nullptr);
}

}  // namespace troupe::kube
