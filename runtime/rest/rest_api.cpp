#include "runtime/rest/rest_api.hpp"

#include <algorithm>
#include <utility>

#include <re2/re2.h>

#include "messages/names.hpp"
#include "runtime/base/leader_header.hpp"
#include "runtime/base/url_coding.hpp"
#include "runtime/http/gzip.hpp"

namespace troupe {
namespace {

constexpr std::size_t min_compressed_bytes = 1400;

std::map<std::string, std::string> names_in_path(const Route& route, std::string_view target) {
  std::map<std::string, std::string> values = path_values(route.pattern, target);
  for (auto& [name, value] : values) {
    // Clients of YuniKorn encode these names twice.
    if (name == "queue" || name == "user" || name == "group") value = percent_decoded(value);
  }
  return values;
}

HttpResponse standby_response(const Standby& standby) {
  HttpResponse response = error_response({HttpError::unavailable, standby.message});
  if (!standby.leader.empty()) response.headers[leader_header] = standby.leader;
  return response;
}

void vary_on(HttpResponse& response, const std::string& header) {
  std::string& vary = response.headers["Vary"];
  vary += vary.empty() ? header : ", " + header;
}

}  // namespace

RestApi::RestApi(Gateway& gateway, const HealthCheck& health, const std::vector<Routes>& routes,
                 std::vector<std::string> origins)
    : gateway_(gateway), health_(health), started_(gateway.core().now()), origins_(std::move(origins)) {
  for (const Routes& list : routes) routes_.insert(routes_.end(), list.begin(), list.end());
  for (const Route& route : routes_) router_.add(route.pattern);
}

RouteKind RestApi::kind_of(const HttpRequest& request) const {
  const Route* route = route_of(request);
  if (route == nullptr) return RouteKind::Query;
  // A 405 needs no body to be read.
  return takes_body(route->kind) && request.method != route->method ? RouteKind::Query : route->kind;
}

bool RestApi::is_public(const HttpRequest& request) const {
  const RouteKind kind = kind_of(request);
  return kind == RouteKind::Probe || kind == RouteKind::File || kind == RouteKind::Metrics;
}

bool RestApi::is_open_to_teams(const HttpRequest& request) const {
  const Route* route = route_of(request);
  return route != nullptr && route->is_open_to_teams;
}

std::optional<Address> RestApi::leader_for(const HttpRequest& request) const {
  const std::optional<Standby> role = standby();
  const Route* route = role ? route_of(request) : nullptr;
  if (!role || route == nullptr || route->method != request.method || route->served == Route::Served::ByAll)
    return std::nullopt;
  return is_public(request) ? std::nullopt : role->address;
}

bool RestApi::allows_origin(const std::string& origin) const {
  return std::find(origins_.begin(), origins_.end(), origin) != origins_.end();
}

HttpResponse RestApi::handle(const HttpRequest& request) const { return finish(request, dispatch(request)); }

HttpResponse RestApi::finish(const HttpRequest& request, HttpResponse response) const {
  response.headers["X-Content-Type-Options"] = "nosniff";
  share_across_origins(request, response);
  if (response.body.size() >= min_compressed_bytes && accepts_gzip(request.accept_encoding)) {
    response.body = gzipped(response.body);
    response.headers["Content-Encoding"] = "gzip";
    vary_on(response, "Accept-Encoding");
  }
  return response;
}

void RestApi::set_standby(std::optional<Standby> standby) {
  const std::scoped_lock lock(standby_mutex_);
  standby_ = std::move(standby);
}

std::optional<Standby> RestApi::standby() const {
  const std::scoped_lock lock(standby_mutex_);
  return standby_;
}

void RestApi::set_shim_probe(std::function<std::string()> probe) {
  const std::scoped_lock lock(standby_mutex_);
  shim_probe_ = std::move(probe);
}

std::string RestApi::shim_problem() const {
  const std::scoped_lock lock(standby_mutex_);
  return shim_probe_ ? shim_probe_() : "";
}

const Route* RestApi::route_of(const HttpRequest& request) const {
  const std::optional<std::size_t> place = router_.find(request.target);
  return place ? &routes_[*place] : nullptr;
}

HttpResponse RestApi::dispatch(const HttpRequest& request) const {
  if (const Route* found = route_of(request)) {
    const Route& route = *found;
    if (request.method != route.method) {
      const char* allowed = route.method == "GET" ? "GET, OPTIONS" : "OPTIONS, POST";
      const bool asks = request.method == "OPTIONS";
      return plain_response(asks ? 200 : 405, asks ? "" : "Method Not Allowed\n", {{"Allow", allowed}});
    }
    if (request.member && !route.is_open_to_teams)
      return error_response({HttpError::forbidden, "only operators may use this route"});
    if (const auto refusal = standby(); refusal && route.served == Route::Served::ByLeader)
      return standby_response(*refusal);
    try {
      return route.handler(
          {request, *this, gateway_, names_in_path(route, request.target), query_values(request.target)});
    } catch (const HttpError& error) {
      return error_response(error);
    }
  }
  if (const auto right = router_.corrected(request.target)) {
    // After a 301 a client would send its POST again as a GET.
    return plain_response(request.method == "POST" ? 308 : 301, "", {{"Location", *right}});
  }
  return plain_response(404, "There is no such route. /ws/v1/partitions is a place to start.\n");
}

void RestApi::share_across_origins(const HttpRequest& request, HttpResponse& response) const {
  if (origins_.empty()) return;
  vary_on(response, "Origin");
  if (!allows_origin(request.origin)) return;
  auto& headers = response.headers;
  const char* methods = request.method == "POST" ? "OPTIONS, POST" : "GET, OPTIONS";
  headers["Access-Control-Allow-Methods"] = headers.contains("Allow") ? headers.at("Allow") : methods;
  headers["Access-Control-Allow-Origin"] = request.origin;
  headers["Access-Control-Allow-Headers"] = "X-Requested-With,Content-Type,Accept,Origin";
  headers["Access-Control-Expose-Headers"] = "X-Total-Count";
}

std::string parse_origin(const std::string& text) {
  std::string scheme;
  std::string host;
  std::string port;
  if (!RE2::FullMatch(lower_case(text), R"((https?)://([a-z0-9._-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?)", &scheme, &host,
                      &port)) {
    throw std::invalid_argument(excerpt(text) + " is no origin; write one such as https://dashboard.example:8443");
  }
  return scheme + "://" + host + (port == (scheme == "http" ? ":80" : ":443") ? "" : port);
}

}  // namespace troupe
