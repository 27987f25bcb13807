#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/http/message.hpp"

// The types that are needed to define a route.
namespace troupe {

class Gateway;
class RestApi;

// What a route's handler is given.
struct RouteCall {
  const HttpRequest& request;
  const RestApi& api;
  Gateway& gateway;
  std::map<std::string, std::string> path;  // the values of the pattern's `{names}`, decoded
  std::map<std::string, std::string> query;

  // Query parameters. An empty one counts as absent, and a malformed one throws a 400.
  std::string text(const std::string& name) const;
  std::optional<std::uint64_t> number(const std::string& name) const;
  std::optional<bool> flag(const std::string& name) const;
};

struct Route {
  // A standby has no state to show, and must not pass for an empty cluster.
  enum class Served : std::uint8_t {
    ByLeader,
    ByLeaderIfAny,  // a standby answers by itself if it reaches no leader
    ByAll,
  };

  std::string_view method;
  std::string pattern;                                    // such as `/ws/v1/partition/{partition}/nodes`
  std::function<HttpResponse(const RouteCall&)> handler;  // runs on any thread
  Served served = Served::ByLeader;
  RouteKind kind = RouteKind::Query;
  bool is_open_to_teams = false;
};

// Opens a route to team members. Its handler must name no other tenant: see runtime/rest/team_view.hpp.
inline Route for_teams(Route route) {
  route.is_open_to_teams = true;
  return route;
}

using Routes = std::vector<Route>;

}  // namespace troupe
