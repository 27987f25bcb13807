#pragma once

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

// Prints the latest events, and with --follow the later ones as they come.
void events(const Options& options, const Environment& environment, const RestReader& api);

}  // namespace troupe::client
