#pragma once

#include <memory>
#include <optional>

#include "runtime/base/address.hpp"
#include "runtime/engine/core.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/health/health_check_thread.hpp"
#include "runtime/history/service.hpp"
#include "runtime/rest/events/event_routes.hpp"
#include "runtime/rest/history/history_routes.hpp"
#include "runtime/rest/metrics/metric_routes.hpp"
#include "runtime/rest/shadow/shadow_routes.hpp"
#include "runtime/rest/sites.hpp"
#include "runtime/rest/troupe/troupe_routes.hpp"
#include "runtime/rest/what_if/what_if_routes.hpp"
#include "runtime/rest/yunikorn/yunikorn_routes.hpp"
#include "runtime/web/web_routes.hpp"

namespace troupe {

struct MonitoredCoreOptions {
  Address http{"127.0.0.1", 9080};
  TlsFiles http_tls;
  std::vector<std::string> origins;  // whose pages may read the REST API
  SchedulerOptions scheduler;
  Threading threading;
  std::optional<Address> probes;  // for the public routes alone
  std::optional<Address> api;     // for callers with a token
  TlsFiles api_tls;
  std::string history;  // a file or a URL; empty: no store
  history::Retention retention;
  std::string ldap_secret = "/run/secrets/ldap";  // a folder
};

// The sources of the routes of what-if and shadow mode, which depend on the shim.
struct WhatIfSources {
  WhatIf what_if;
  const shadow::ShadowThread* shadow = nullptr;
};

// The core with its health check and REST server, whatever the shim. It is listening once it is constructed.
class MonitoredCore {
 public:
  // The address `api` needs the authorizer.
  MonitoredCore(const MonitoredCoreOptions& options, NoticeSink& sink, const WhatIfSources& what_if_sources,
                std::shared_ptr<const Configuration> default_configuration = nullptr, const Authorizer& authorizer = {},
                Platform platform = Platform::Grpc)
      : history_(history_options_of(options)),
        core_(options.scheduler, options.threading, sink, &history_.sink()),
        gateway_(core_, std::move(default_configuration), platform, group_sources_of(options, platform)),
        api_(gateway_, health_,
             {yunikorn_routes(), troupe_routes(), event_routes(), history_routes(history_),
              metric_routes(history_.keeper()), what_if_routes(what_if_sources.what_if),
              shadow_routes(what_if_sources.shadow), web_routes()},
             options.origins),
        endpoint_for_replicas_(options.api ? 1 + static_cast<std::size_t>(options.probes.has_value()) : 0),
        http_(endpoints_of(options, api_, authorizer)) {
    log_endpoints(options);
  }

  Gateway& gateway() { return gateway_; }
  RestApi& api() { return api_; }
  // Call it once this process is the one that schedules.
  void begin_history();
  void hand_over_history() { history_.hand_over(); }
  // The address of --http, with the port that was really bound.
  Address http_address() const { return http_.address(); }
  // Where the other replicas reach this one: --api, or else --http. `own_host` stands in for all addresses.
  Address replica_address(const std::string& own_host) const;

 private:
  static std::vector<Endpoint> endpoints_of(const MonitoredCoreOptions& options, const RestApi& api,
                                            const Authorizer& authorizer);
  static history::Options history_options_of(const MonitoredCoreOptions& options);
  static GroupSources group_sources_of(const MonitoredCoreOptions& options, Platform platform);
  void log_endpoints(const MonitoredCoreOptions& options) const;

  history::Service history_;  // outlives the core, which sends it records
  Core core_;
  Gateway gateway_;
  HealthCheck health_{gateway_};
  HealthCheckThread health_check_thread_{health_};
  RestApi api_;
  std::size_t endpoint_for_replicas_;
  HttpServer http_;
};

}  // namespace troupe
