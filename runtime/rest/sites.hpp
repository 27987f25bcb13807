#pragma once

#include <memory>
#include <string>

#include "runtime/http/access.hpp"
#include "runtime/http/http_server.hpp"
#include "runtime/rest/rest_api.hpp"

// The ways to serve the REST API. The public routes are the probes, the metrics and the page's own files.
namespace troupe {

// Every route, to anyone.
Site open_site(const RestApi& api);

// The same, but only if the request's Host is an IP address, `localhost`, or that of an allowed origin. A web page
// could otherwise point its own name at loopback (DNS rebinding), and read the API through the operator's browser.
Site local_site(const RestApi& api);

// The public routes. Any other request gets a 403 with the `directions`.
Site probe_site(const RestApi& api, const std::string& directions);

// The public routes, and the others for a caller whom the authorizer allows.
Site guarded_site(const RestApi& api, Authorizer authorizer);

// The same site, but a standby has the leader answer the requests that it admits. `tls` is that of the replicas' own
// address, if it has any.
Site relaying_site(Site site, const RestApi& api, std::shared_ptr<ServerContext> tls);

}  // namespace troupe
