#pragma once

#include <iosfwd>

#include "runtime/client/rest_reader.hpp"

namespace troupe::client {

void what_if(const Options& options, const Environment& environment, const RestReader& api);

// The answer as text for people, with one row for the pods of an application that have the same outcome.
void print_forecast(const Json& forecast, std::ostream& out);

}  // namespace troupe::client
