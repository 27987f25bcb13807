#pragma once

#include <string>

#include "runtime/client/acts/target.hpp"

namespace troupe::client {

// The queue whose property `queue.held` still holds an application that has just been released. The caller may have
// no way to the scheduler, so this reads the condition of a waiting pod, and gives the scheduler 3 s to renew it.
// Empty if no pod waits, or none names a held queue in that time.
std::string held_queue_after_release(const Cluster& cluster, const Target& target);

}  // namespace troupe::client
