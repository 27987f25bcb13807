#include "runtime/commands/monitored_core.hpp"

#include <fmt/core.h>

#include "runtime/base/address.hpp"
#include "runtime/base/tls/server_context.hpp"
#include "runtime/commands/lookup_threads.hpp"
#include "runtime/ldap/directory.hpp"

namespace troupe {
namespace {

std::string directions_to_api(const MonitoredCoreOptions& options) {
  const std::string local = fmt::format("on {} (in a pod, use kubectl port-forward)", options.http.text());
  if (!options.api) return "the API is " + local;
  return fmt::format("the API is on port {}, over HTTPS and with a bearer token, or {}", options.api->port, local);
}

}  // namespace

std::vector<Endpoint> MonitoredCore::endpoints_of(const MonitoredCoreOptions& options, const RestApi& api,
                                                  const Authorizer& authorizer) {
  // The Host header is checked only where --http is plainly for local use. Elsewhere a proxy may pass on any Host.
  const bool is_local = (options.probes || options.api) && is_loopback(options.http.host);
  std::vector<Endpoint> endpoints{
      {options.http, is_local ? local_site(api) : open_site(api), options.http_tls, "--http"}};
  if (options.probes) endpoints.push_back({*options.probes, probe_site(api, directions_to_api(options))});
  if (options.api) endpoints.push_back({*options.api, guarded_site(api, authorizer), options.api_tls, "--api", true});
  const Endpoint& own = options.api ? endpoints.back() : endpoints.front();
  const bool has_tls = !own.tls.certificate.empty() || !own.tls.key.empty();
  const auto tls = has_tls ? std::make_shared<ServerContext>(own.tls, own.tls_flags) : nullptr;
  for (Endpoint& each : endpoints) each.site = relaying_site(std::move(each.site), api, tls);
  return endpoints;
}

Address MonitoredCore::replica_address(const std::string& own_host) const {
  Address address = http_.address(endpoint_for_replicas_);
  if (address.host.empty() || address.host == "0.0.0.0" || address.host == "::") address.host = own_host;
  return address;
}

history::Options MonitoredCore::history_options_of(const MonitoredCoreOptions& options) {
  try {
    return {options.history.empty() ? history::Location() : history::Location::parse(options.history),
            options.retention};
  } catch (const std::invalid_argument& failure) {
    throw std::runtime_error(fmt::format("--history: {}", failure.what()));
  }
}

// A gRPC stream has a thread of its own, and must keep its requests in order. The Kubernetes shim must never wait.
GroupSources MonitoredCore::group_sources_of(const MonitoredCoreOptions& options, Platform platform) {
  const auto from_directory = [folder = options.ldap_secret](const std::string& user) {
    return ldap::groups_in_directory(ldap::read_secret(folder), user);
  };
  return {.ldap = from_directory, .run = platform == Platform::Kubernetes ? make_lookup_threads() : nullptr};
}

void MonitoredCore::begin_history() {
  history_.begin(core_.now());
  const std::string& where = history_.keeper().options().location.shown;
  if (!where.empty()) log(Logger::Core, LogLevel::Info, "keeping the history in " + where);
}

// Logs the addresses other than --http, which each command announces in its own words.
void MonitoredCore::log_endpoints(const MonitoredCoreOptions& options) const {
  std::size_t endpoint = 1;
  if (options.probes) log(Logger::Core, LogLevel::Info, "serving probes on " + http_.address(endpoint++).text());
  if (options.api) log(Logger::Core, LogLevel::Info, "serving the API over TLS on " + http_.address(endpoint).text());
}

}  // namespace troupe
