#pragma once

#include <iosfwd>

#include "runtime/client/subcommands.hpp"

namespace troupe::client {

// Fetches through the API server, which tells the install who the caller is. So the caller's credentials reach only
// the API server, whatever their kind.
Fetch cluster_fetch(Cluster cluster, const Install& install);

// Finds the scheduler, as docs/reference/cli.md describes. Notes go to `err`. Throws Failure.
Fetch connect(const Options& options, std::ostream& err);

}  // namespace troupe::client
