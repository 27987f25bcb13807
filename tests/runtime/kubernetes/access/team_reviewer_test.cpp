#include "runtime/kubernetes/access/team_reviewer.hpp"

#include <optional>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace troupe::kube {
namespace {

struct TeamReviews {
  using Outcome = AccessDecision::Outcome;
  using Instant = TeamReviewer::Instant;

  void add_spaces(int count) {
    for (int number = 0; number < count; ++number) reviewer.add_space("space-" + std::to_string(number));
    reviewer.all_spaces_added();
  }

  void step() {
    auto next = tasks.extract(tasks.begin());
    now = std::max(now, next.key());
    next.mapped()();
  }

  void pass(Instant::duration time) {
    const Instant end = now + time;
    while (!tasks.empty() && tasks.begin()->first <= end) step();
    now = end;
  }

  AccessDecision decide(const std::string& user) {
    std::optional<AccessDecision> decision;
    reviewer.check({user}, [&](const AccessDecision& given) { decision = given; });
    while (!decision) step();
    return *decision;
  }

  std::string spaces_of(const std::string& user) {
    const AccessDecision decision = decide(user);
    REQUIRE(decision.outcome == Outcome::Allowed);
    std::string all = decision.member->has_all_spaces ? "all" : "";
    for (const std::string& space : decision.member->spaces) all += space + ' ';
    return all;
  }

  void review(const Call& call, const std::function<void(Answer)>& on_answer) {
    const auto spec = nlohmann::json::parse(call.body).at("spec");
    const std::string user = spec.at("user");
    const bool allowed =
        rights.contains({user, ""}) || rights.contains({user, spec.at("resourceAttributes").at("namespace")});
    ++reviews;
    most_in_flight = std::max(most_in_flight, ++in_flight);
    tasks.emplace(now + std::chrono::milliseconds(1), [this, allowed, on_answer] {
      --in_flight;
      on_answer({is_down ? 503 : 201, nlohmann::json{{"status", {{"allowed", allowed}}}}.dump()});
    });
  }

  Instant now;
  std::multimap<Instant, std::function<void()>> tasks;
  std::set<std::pair<std::string, std::string>> rights{{"ann", "space-1"}};
  bool is_down = false;
  int reviews = 0;
  std::size_t in_flight = 0;
  std::size_t most_in_flight = 0;
  TeamReviewer reviewer{{[this](const Call& call, const auto& on_answer) { review(call, on_answer); },
                         [this] { return now; },
                         [this](Instant::duration delay, const auto& task) { tasks.emplace(now + delay, task); }}};
};

}  // namespace

TEST_CASE_FIXTURE(TeamReviews, "a team member's namespaces follow their rights") {
  CHECK(decide("ann").outcome == Outcome::Unavailable);
  add_spaces(3);
  CHECK(spaces_of("ann") == "space-1 ");
  CHECK(spaces_of("ann") == "space-1 ");
  CHECK(reviews == 4);
  CHECK(decide("eve").outcome == Outcome::Forbidden);

  rights.insert({{"ann", "space-2"}, {"ann", "new"}});
  reviewer.add_space("new");
  CHECK(spaces_of("ann") == "new space-1 ");
  pass(TeamReviewer::least_refusal_lifetime);
  CHECK(spaces_of("ann") == "new space-1 space-2 ");

  rights = {{"ann", ""}};
  pass(grant_lifetime);
  reviews = 0;
  CHECK(spaces_of("ann") == "all");
  CHECK(reviews == 1);
  rights.clear();
  pass(grant_lifetime);
  CHECK(decide("ann").outcome == Outcome::Forbidden);
}

TEST_CASE_FIXTURE(TeamReviews, "thousands of namespaces are searched once, at a bounded pace, and in turns") {
  add_spaces(2000);
  const Instant start = now;
  CHECK(spaces_of("ann") == "space-1 ");
  CHECK(reviews == 2001);
  CHECK(now - start >= std::chrono::seconds(2));
  CHECK(most_in_flight == TeamReviewer::max_in_flight);
  pass(grant_lifetime);
  CHECK(spaces_of("ann") == "space-1 ");
  CHECK(reviews == 2003);

  rights.insert({"ann", "space-999"});
  pass(TeamReviewer::refusal_lifetime_per_space * 2000);
  CHECK(spaces_of("ann") == "space-1 ");
  pass(std::chrono::seconds(5));
  CHECK(spaces_of("ann") == "space-1 space-999 ");

  pass(grant_lifetime);
  for (int number = 0; number < 200; ++number) reviewer.check({std::to_string(number)}, [](const AccessDecision&) {});
  const Instant crowded = now;
  CHECK(spaces_of("ann") == "space-1 space-999 ");
  CHECK(now - crowded < std::chrono::seconds(2));
}

TEST_CASE_FIXTURE(TeamReviews, "no grant outlives its time while the API server fails") {
  add_spaces(3);
  CHECK(spaces_of("ann") == "space-1 ");
  pass(grant_lifetime);
  is_down = true;
  CHECK(decide("ann").outcome == Outcome::Unavailable);
  const int before = reviews;
  pass(std::chrono::minutes(1));
  CHECK(reviews == before);
  is_down = false;
  rights.clear();
  CHECK(decide("ann").outcome == Outcome::Forbidden);
}

}  // namespace troupe::kube
