#include "runtime/rest/sites.hpp"

#include <re2/re2.h>

#include "messages/names.hpp"
#include "runtime/base/url_coding.hpp"
#include "runtime/rest/aggregated_api.hpp"

namespace troupe {
namespace {

constexpr const char* operator_identity = "operator";

// What another replica says of the caller whose request it passes on.
struct Forwarding {
  std::string client;
  std::string identity;
};

// Empty unless the peer is a replica.
Forwarding forwarding_of(const HttpRequest& request) {
  const std::size_t gap = request.forwarded.find(' ');
  if (!request.peer_has_our_key || gap == std::string::npos) return {};
  return {request.forwarded.substr(0, gap), request.forwarded.substr(gap + 1)};
}

bool names_this_machine(const std::string& host) {
  static const RE2 local(R"((?i)(|[0-9.]+|\[[0-9a-f:.]+\]|([a-z0-9.-]+\.)?localhost\.?)(:[0-9]*)?)");
  return RE2::FullMatch(host, local);
}

// The request's bearer token, or an empty one if it has none.
std::string bearer_token_of(const HttpRequest& request) {
  static const RE2 bearer("(?i:bearer) +([!-~]+)");
  std::string token;
  RE2::FullMatch(request.authorization, bearer, &token);
  return token;
}

std::optional<HttpResponse> response_to(const AccessDecision& decision) {
  using enum AccessDecision::Outcome;
  if (decision.outcome == Allowed) return std::nullopt;
  if (decision.outcome == Forbidden) return error_response({HttpError::forbidden, decision.reason});
  if (decision.outcome == Unauthenticated) {
    HttpResponse response = error_response({HttpError::unauthorized, decision.reason});
    response.headers["WWW-Authenticate"] = R"(Bearer realm="troupe")";
    return response;
  }
  HttpResponse response = error_response({HttpError::unavailable, decision.reason});
  response.headers["Retry-After"] = "1";
  return response;
}

// A browser sends no token with its preflight. The answer is the same for every path, so it reveals nothing.
HttpResponse preflight_answer(const RestApi& api, const HttpRequest& request) {
  HttpResponse response = api.finish(request, plain_response(200, "", {{"Allow", "GET, OPTIONS, POST"}}));
  response.headers["Access-Control-Allow-Headers"] += ",Authorization";
  return response;
}

}  // namespace

Site open_site(const RestApi& api) {
  return {.kind_of = [&api](const HttpRequest& request) { return api.kind_of(request); },
          .answer = [&api](const HttpRequest& request) { return api.handle(request); }};
}

Site local_site(const RestApi& api) {
  Site site = open_site(api);
  site.admit = [&api](const HttpRequest& request, const Site::OnAdmission& decide) {
    const std::string host = lower_case(request.host);
    if (names_this_machine(host) || api.allows_origin("http://" + host) || api.allows_origin("https://" + host) ||
        api.is_public(request)) {
      decide({});
      return;
    }
    const std::string reason =
        "this address needs no token, so it answers only to localhost and IP addresses, not to " + excerpt(host) +
        "; name a proxy's origin with --allow-origin";
    decide({api.finish(request, error_response({HttpError::forbidden, reason}))});
  };
  return site;
}

Site probe_site(const RestApi& api, const std::string& directions) {
  Site site = open_site(api);
  const HttpResponse refusal = error_response(
      {HttpError::forbidden, "this address serves only the probes, the metrics and the page's files; " + directions});
  site.admit = [&api, refusal](const HttpRequest& request, const Site::OnAdmission& decide) {
    decide({api.is_public(request) ? std::nullopt : std::optional(api.finish(request, refusal))});
  };
  return site;
}

Site guarded_site(const RestApi& api, Authorizer authorizer) {
  Site site = open_site(api);
  site.admit = [&api, authorizer = std::move(authorizer)](const HttpRequest& request, const Site::OnAdmission& decide) {
    if (request.method == "OPTIONS" && api.allows_origin(request.origin)) {
      decide({preflight_answer(api, request)});
      return;
    }
    if (auto answer = discovery_answer(request)) {
      decide({api.finish(request, std::move(*answer))});
      return;
    }
    const std::string identity = forwarding_of(request).identity;
    if (api.is_public(request) || identity == operator_identity) {
      decide({});
      return;
    }
    // The headers are worked out now, as the decision may come after the API has gone.
    const auto on_decision = [decide, headers = api.finish(request, {}).headers](const AccessDecision& decision) {
      std::optional<HttpResponse> refusal = response_to(decision);
      if (refusal) refusal->headers.insert(headers.begin(), headers.end());
      decide({std::move(refusal), decision.member});
    };
    std::string token = bearer_token_of(request);
    if (token.empty() && identity.empty() && request.peer_certificates.empty()) {
      on_decision({AccessDecision::Outcome::Unauthenticated, "this route needs a Kubernetes bearer token"});
      return;
    }
    authorizer({.token = std::move(token),
                .verb = request.method == "HEAD" ? "get" : lower_case(request.method),
                .path = normalised_path(request.target),
                .client = request.client,
                .is_open_to_teams = api.is_open_to_teams(request),
                .identity = identity,
                .proxy_headers = request.proxy_headers,
                .peer_certificates = request.peer_certificates},
               on_decision);
  };
  site.unwrap = [](HttpRequest& request) {
    unwrap_aggregated(request);
    if (std::string client = forwarding_of(request).client; !client.empty()) request.client = std::move(client);
  };
  return site;
}

Site relaying_site(Site site, const RestApi& api, std::shared_ptr<ServerContext> tls) {
  site.upstream = [&api, tls = std::move(tls)](const HttpRequest& request) -> std::optional<Upstream> {
    // A request is passed on only once, so two standbys that take each other for the leader make no loop.
    const std::optional<Address> leader = request.forwarded.empty() ? api.leader_for(request) : std::nullopt;
    if (!leader) return std::nullopt;
    return Upstream{*leader, tls,
                    request.client + ' ' + (request.member ? request.member->identity : operator_identity)};
  };
  return site;
}

}  // namespace troupe
