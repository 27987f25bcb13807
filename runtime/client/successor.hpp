#pragma once

#include <optional>
#include <string>

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

// On Kubernetes, a run that begins while the last one under its ID still has pods is named `ID@NAMESPACE`, or
// `ID@NAMESPACE@2` and so on. Returns the name of the newest such run that goes on, if the run named `id` is over.
std::optional<std::string> successor_of(const std::string& id, const RestReader& api);

}  // namespace troupe::client
