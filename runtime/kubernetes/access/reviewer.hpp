#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "runtime/http/access.hpp"
#include "runtime/kubernetes/access/expiring_cache.hpp"
#include "runtime/kubernetes/access/front_proxy.hpp"
#include "runtime/kubernetes/access/review_io.hpp"
#include "runtime/kubernetes/access/reviews.hpp"
#include "runtime/kubernetes/access/team_reviewer.hpp"

namespace troupe::kube {

// Decides on access with a TokenReview and a SubjectAccessReview. It caches the results by a hash of the token, asks
// each question once however many wait for it, and bounds the reviews. For one thread.
class AccessReviewer {
 public:
  using Instant = ReviewIo::Instant;

  static constexpr std::chrono::seconds refusal_lifetime{5};
  static constexpr std::size_t max_in_flight = 32;  // for each allowance
  static constexpr std::size_t max_waiting = 1024;

  explicit AccessReviewer(ReviewIo io) : io_(std::move(io)) {}

  void check(const AccessRequest& request, OnAccessDecision on_decision);
  TeamReviewer& teams() { return teams_; }

 private:
  struct Allowance {
    ReviewRate rate;
    std::size_t in_flight = 0;
  };
  struct Question {
    std::string token_hash;  // or that of the user, if there is no token
    std::string verb;
    std::string path;
    std::string client;
    bool is_open_to_teams = false;
    OnAccessDecision on_decision;
  };
  using OnReview = std::function<void(const Answer&, std::vector<Question>)>;

  void authenticate(const std::string& token, Question question);
  void authenticate_proxied(const AccessRequest& request, Question question);
  void authorize_without_token(const ReviewedUser& user, Question question);
  void conclude(const ReviewedUser& user, const Question& question, bool is_operator);
  void authorize(const ReviewedUser& user, Question question);
  void review(const std::string& key, Question question, Call call, OnReview on_review);
  Allowance* allowance_for(const Question& question);
  AccessDecision undecided(const Answer& answer);

  ReviewIo io_;
  TeamReviewer teams_{io_};
  ExpiringCache<FrontProxy> front_proxy_{1, std::chrono::minutes(1)};
  // Refusals are kept apart, so that a flood of them pushes out no grant.
  ExpiringCache<ReviewedUser> users_{1024, grant_lifetime};
  ExpiringCache<std::monostate> grants_{4096, grant_lifetime};
  ExpiringCache<std::monostate> refusals_{4096, refusal_lifetime};
  // A token that was allowed something lately is trusted: callers without rights cannot use up its reviews.
  ExpiringCache<std::monostate> trusted_tokens_{1024, std::chrono::hours(1)};
  Allowance trusted_{{.per_second = 100, .burst = 200}};
  // So is a team member's, but apart, so that no team uses up the reviews of operators.
  ExpiringCache<std::monostate> team_tokens_{1024, std::chrono::hours(1)};
  Allowance of_teams_{{.per_second = 200, .burst = 400}};
  Allowance untrusted_{{.per_second = 40, .burst = 200}};
  ExpiringCache<ReviewRate> untrusted_by_client_{1024, std::chrono::seconds(10)};
  std::map<std::string, std::vector<Question>> in_flight_;
  std::size_t waiting_ = 0;
  Instant next_complaint_{};
};

}  // namespace troupe::kube
