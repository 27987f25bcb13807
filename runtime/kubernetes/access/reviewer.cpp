#include "runtime/kubernetes/access/reviewer.hpp"

#include <fmt/core.h>
#include <openssl/sha.h>

#include "messages/names.hpp"
#include "runtime/base/log.hpp"

namespace troupe::kube {
namespace {

using AccessOutcome = AccessDecision::Outcome;

std::string sha256_of(const std::string& text) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

// Only access to these paths makes a token trusted, as Kubernetes lets every user get some others, such as /version.
bool is_api_path(const std::string& path) { return path.starts_with("/ws/") || path.starts_with("/troupe/"); }

AccessDecision invalid_token() {
  return {AccessOutcome::Unauthenticated, "the Kubernetes API server does not accept this token; it may have expired"};
}

AccessDecision not_proxied() {
  return {AccessOutcome::Unauthenticated,
          "this route needs a bearer token, or the certificate of the API server's aggregation layer"};
}

}  // namespace

void AccessReviewer::check(const AccessRequest& request, OnAccessDecision on_decision) {
  Question question{sha256_of(request.token), request.verb,          request.path, request.client,
                    request.is_open_to_teams, std::move(on_decision)};
  if (!request.identity.empty()) {
    authorize_without_token(user_of_identity(request.identity).value_or(ReviewedUser()), std::move(question));
  } else if (request.token.empty()) {
    authenticate_proxied(request, std::move(question));
  } else if (const ReviewedUser* user = users_.find(question.token_hash, io_.now())) {
    authorize(*user, std::move(question));
  } else if (refusals_.find(question.token_hash, io_.now())) {
    question.on_decision(invalid_token());
  } else {
    authenticate(request.token, std::move(question));
  }
}

void AccessReviewer::authenticate_proxied(const AccessRequest& request, Question question) {
  const std::string key = "front proxy";
  if (const FrontProxy* proxy = front_proxy_.find(key, io_.now())) {
    const bool is_proxied = proxy->owns(request.peer_certificates);
    authorize_without_token(is_proxied ? proxied_user(request.proxy_headers) : ReviewedUser(), std::move(question));
    return;
  }
  // Each question that waits for the settings is asked again once they have come.
  question.on_decision = [this, request, on_decision = std::move(question.on_decision)](const AccessDecision& fetched) {
    fetched.outcome == AccessOutcome::Allowed ? check(request, on_decision) : on_decision(fetched);
  };
  review(key, std::move(question), FrontProxy::settings_call(),
         [this, key](const Answer& answer, const std::vector<Question>& all) {
           const std::optional<FrontProxy> proxy = FrontProxy::of(answer);
           if (proxy) front_proxy_.put(key, *proxy, io_.now());
           const AccessDecision fetched = proxy ? AccessDecision{AccessOutcome::Allowed} : undecided(answer);
           for (const Question& each : all) each.on_decision(fetched);
         });
}

void AccessReviewer::authorize_without_token(const ReviewedUser& user, Question question) {
  if (user.name.empty()) {
    question.on_decision(not_proxied());
    return;
  }
  // No token has a space. All users come from the API server's address, so each counts as a client.
  question.token_hash = sha256_of("user " + identity_of(user));
  question.client = sha256_of(user.name);
  authorize(user, std::move(question));
}

void AccessReviewer::conclude(const ReviewedUser& user, const Question& question, bool is_operator) {
  const std::string refusal = fmt::format("the user {} may not {} the non-resource URL {}", user.name,
                                          question.verb.substr(0, 16), excerpt(question.path));
  if (is_operator || !question.is_open_to_teams) {
    question.on_decision(is_operator ? AccessDecision{AccessOutcome::Allowed}
                                     : AccessDecision{AccessOutcome::Forbidden, refusal});
    return;
  }
  teams_.check(user, [this, question, refusal](AccessDecision decision) {
    if (decision.member) team_tokens_.put(question.token_hash, {}, io_.now());
    if (decision.outcome == AccessOutcome::Forbidden) decision.reason = refusal + ", nor list pods in any namespace";
    question.on_decision(decision);
  });
}

void AccessReviewer::authenticate(const std::string& token, Question question) {
  const std::string key = question.token_hash;
  review(key, std::move(question), token_review(token), [this, key](const Answer& answer, std::vector<Question> all) {
    const std::optional<ReviewedUser> user = user_in(answer);
    if (user && !user->name.empty()) {
      users_.put(key, *user, io_.now());
      for (Question& each : all) authorize(*user, std::move(each));
      return;
    }
    if (user) refusals_.put(key, {}, io_.now());
    const AccessDecision decision = user ? invalid_token() : undecided(answer);
    for (const Question& each : all) each.on_decision(decision);
  });
}

void AccessReviewer::authorize(const ReviewedUser& user, Question question) {
  const std::string key = question.token_hash + sha256_of(question.verb + " " + question.path);
  const bool granted = grants_.find(key, io_.now()) != nullptr;
  if (granted || refusals_.find(key, io_.now())) {
    conclude(user, question, granted);
    return;
  }
  Call call = access_review(user, question.verb, question.path);
  review(key, std::move(question), std::move(call),
         [this, key, user](const Answer& answer, const std::vector<Question>& all) {
           const Question& asked = all.front();
           const std::optional<bool> allowed = permission_in(answer);
           if (allowed) (*allowed ? grants_ : refusals_).put(key, {}, io_.now());
           if (allowed == true && is_api_path(asked.path)) trusted_tokens_.put(asked.token_hash, {}, io_.now());
           for (const Question& each : all)
             allowed ? conclude(user, each, *allowed) : each.on_decision(undecided(answer));
         });
}

void AccessReviewer::review(const std::string& key, Question question, Call call, OnReview on_review) {
  const bool is_new = !in_flight_.contains(key);
  Allowance* allowance = is_new && waiting_ < max_waiting ? allowance_for(question) : nullptr;
  if (is_new ? allowance == nullptr : waiting_ >= max_waiting) {
    question.on_decision({AccessOutcome::Unavailable, "too many tokens are being checked"});
    return;
  }
  in_flight_[key].push_back(std::move(question));
  ++waiting_;
  if (!is_new) return;
  ++allowance->in_flight;
  io_.send(std::move(call), [this, key, allowance, on_review = std::move(on_review)](const Answer& answer) {
    --allowance->in_flight;
    std::vector<Question> questions = std::move(in_flight_.extract(key).mapped());
    waiting_ -= questions.size();
    on_review(answer, std::move(questions));
  });
}

// Charges one review to the caller's allowance, and returns that. Null if it is used up.
AccessReviewer::Allowance* AccessReviewer::allowance_for(const Question& question) {
  const Instant now = io_.now();
  const bool trusted = trusted_tokens_.find(question.token_hash, now) != nullptr;
  const bool is_of_team = team_tokens_.find(question.token_hash, now) != nullptr;
  Allowance& others = is_of_team ? of_teams_ : untrusted_;
  Allowance& allowance = trusted ? trusted_ : others;
  if (allowance.in_flight >= max_in_flight) return nullptr;
  if (!trusted) {
    const std::string& client = is_of_team ? question.token_hash : question.client;
    const ReviewRate* known = untrusted_by_client_.find(client, now);
    ReviewRate own = known ? *known : ReviewRate{.per_second = 10, .burst = 100};
    if (!own.take(now)) return nullptr;
    untrusted_by_client_.put(client, own, now);
  }
  return allowance.rate.take(now) ? &allowance : nullptr;
}

// The decision when a review has failed. It omits the API server's body, which may quote the token.
AccessDecision AccessReviewer::undecided(const Answer& answer) {
  if (io_.now() >= next_complaint_) {
    next_complaint_ = io_.now() + std::chrono::seconds(10);
    log(Logger::Shim, LogLevel::Warning,
        fmt::format("cannot check a caller's rights: {}{}",
                    describe({.status = answer.status, .failure = answer.failure}),
                    answer.status == 403 ? "; the scheduler must be allowed to create tokenreviews and "
                                           "subjectaccessreviews, and to get the ConfigMap "
                                           "kube-system/extension-apiserver-authentication"
                                         : ""));
  }
  return {AccessOutcome::Unavailable, "the Kubernetes API server has not said whether this token is allowed"};
}

}  // namespace troupe::kube
