#pragma once

#include <string>

#include "runtime/client/subcommands.hpp"

namespace troupe::client {

struct NoListener : Outage {
  using Outage::Outage;
};

// Fetches from the options' server on one connection, and follows no redirect. Throws Failure if that is neither
// HOST:PORT nor a URL, or if a token would travel in the clear.
Fetch http_fetch(const Options& options);

}  // namespace troupe::client
