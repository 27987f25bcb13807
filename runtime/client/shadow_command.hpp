#pragma once

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

// Prints where a shadow differs from the scheduler in charge.
void shadow(const Options& options, const Environment& environment, const RestReader& api);

}  // namespace troupe::client
