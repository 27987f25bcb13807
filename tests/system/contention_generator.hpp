#pragma once

#include <cstdint>
#include <string>

namespace troupe::system_simulation {

// The text of a script in which borrowers fill the cluster, and queues with guarantees then want their share.
std::string contention_script(std::uint64_t seed);
// Such a world without faults, in which each change is first put to a what-if.
std::string what_if_script(std::uint64_t seed);

}  // namespace troupe::system_simulation
