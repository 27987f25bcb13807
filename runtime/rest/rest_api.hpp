#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/address.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/health/health_check.hpp"
#include "runtime/http/router.hpp"
#include "runtime/rest/route.hpp"

namespace troupe {

// Why this replica does not schedule.
struct Standby {
  std::string message;             // with which the leader's routes are refused
  std::string leader;              // empty if no other replica is known to lead
  std::optional<Address> address;  // at which the leader takes the requests of the other replicas
};

// Finds a request's route and finishes its answer. It only reads, and any thread may call it.
class RestApi {
 public:
  // The first route that fits a request takes it. Pages from the `origins` may read the answers.
  RestApi(Gateway& gateway, const HealthCheck& health, const std::vector<Routes>& routes,
          std::vector<std::string> origins = {});

  HttpResponse handle(const HttpRequest& request) const;
  // Adds the headers that every answer has, and compresses it.
  HttpResponse finish(const HttpRequest& request, HttpResponse response) const;

  // These find the route exactly as handle() does. An unknown one is not public.
  RouteKind kind_of(const HttpRequest& request) const;
  bool is_public(const HttpRequest& request) const;
  bool is_open_to_teams(const HttpRequest& request) const;
  // The leader's address, if this replica is a standby and the leader should answer.
  std::optional<Address> leader_for(const HttpRequest& request) const;
  const Routes& routes() const { return routes_; }
  bool allows_origin(const std::string& origin) const;

  // While the shim loads its state, the process is not ready.
  void set_loading(bool loading) { loading_ = loading; }
  bool loading() const { return loading_; }
  // Empty while this replica is the one that schedules.
  void set_standby(std::optional<Standby> standby);
  std::optional<Standby> standby() const;
  // The probe says why the shim is cut off from its resource manager, or nothing if it is not. Any thread may run it.
  void set_shim_probe(std::function<std::string()> probe);
  std::string shim_problem() const;
  const HealthCheck& health() const { return health_; }
  Time started() const { return started_; }

 private:
  const Route* route_of(const HttpRequest& request) const;
  HttpResponse dispatch(const HttpRequest& request) const;
  void share_across_origins(const HttpRequest& request, HttpResponse& response) const;

  Gateway& gateway_;
  const HealthCheck& health_;
  Time started_;
  Routes routes_;
  Router router_;
  std::vector<std::string> origins_;
  std::atomic<bool> loading_ = false;
  mutable std::mutex standby_mutex_;
  std::optional<Standby> standby_;
  std::function<std::string()> shim_probe_;  // under the same mutex
};

// Returns the origin as a browser would send it. Throws std::invalid_argument if the text is no origin.
std::string parse_origin(const std::string& text);

}  // namespace troupe
