#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "runtime/http/team_member.hpp"

namespace troupe {

// A request whose caller is to be checked. The caller is known by `identity`, else by `token`, else by `proxy_headers`.
struct AccessRequest {
  std::string token;
  std::string verb;
  std::string path;
  std::string client;  // the peer's IP address
  bool is_open_to_teams = false;
  std::string identity;  // of a team member, as another replica has found it
  // These two are as in HttpRequest.
  std::string proxy_headers;
  std::string peer_certificates;
};

struct AccessDecision {
  enum class Outcome : std::uint8_t { Allowed, Unauthenticated, Forbidden, Unavailable };

  Outcome outcome = Outcome::Unavailable;
  std::string reason;  // for the caller; it never holds the token
  TeamMemberPtr member;
};

using OnAccessDecision = std::function<void(const AccessDecision&)>;
// Must not block. It calls back once, on any thread.
using Authorizer = std::function<void(AccessRequest, OnAccessDecision)>;

}  // namespace troupe
