#pragma once

#include <iosfwd>
#include <string>

#include "messages/act.hpp"
#include "runtime/client/cluster/cluster.hpp"

namespace troupe::client {

struct ActOrder {
  Act::Kind kind{};
  std::string application;  // or `pod/NAME`
  // For a cancellation.
  bool all = false;
  bool dry_run = false;
};

// What a command prints when it has acted, such as "train is held." `held_queue` is the queue that still holds the
// application after a release, if one does.
std::string confirmation_of(Act::Kind kind, const std::string& application, const std::string& held_queue = {});

// Acts through the API server, with the caller's own rights, and says what it has done. Throws Failure.
void act_in_cluster(const Cluster& cluster, const ActOrder& order, Time now, std::ostream& out);

}  // namespace troupe::client
