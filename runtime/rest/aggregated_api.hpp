#pragma once

#include <optional>

#include "runtime/http/message.hpp"

// The REST API as an API group of the cluster, which the Kubernetes API server passes requests on to.
namespace troupe {

// Turns `/apis/GROUP/v1/trouperoutes/rest?target=TARGET` into TARGET. Throws a 400 if that is no path.
void unwrap_aggregated(HttpRequest& request);

// The answer, if the request is one by which the API server learns what the group holds. It needs no rights.
std::optional<HttpResponse> discovery_answer(const HttpRequest& request);

}  // namespace troupe
