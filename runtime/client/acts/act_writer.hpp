#pragma once

#include <optional>
#include <string>

#include "messages/act.hpp"
#include "runtime/client/acts/target.hpp"

namespace troupe::client {

// The name under which the API server knows the caller.
std::string caller_of(const Cluster& cluster);

// Records the act in the scheduler's namespace, as only an operator may. Returns why not, if the caller may not or
// there is no scheduler. Throws Failure for any other cause.
std::optional<std::string> record_as_operator(const Cluster& cluster, const Target& target, Act act);

// Whether a member of its own namespace has held or cancelled the application.
bool has_own_hold(const Target& target);
// Records the act on the application's pods. Returns why not, if the caller may not.
std::optional<std::string> record_as_member(const Cluster& cluster, const Target& target, Act act);

}  // namespace troupe::client
