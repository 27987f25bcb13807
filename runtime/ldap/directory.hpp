#pragma once

#include <string>
#include <vector>

#include "runtime/ldap/secret.hpp"

namespace troupe::ldap {

// The group of the user's own name, and then those of each entry that the filter finds. It opens a connection of its
// own, and blocks for a few seconds at most. Throws LookupFailure. SIGPIPE must be blocked.
std::vector<std::string> groups_in_directory(const Secret& secret, const std::string& user);

}  // namespace troupe::ldap
