#pragma once

#include <string>
#include <vector>

#include "runtime/client/acts/target.hpp"

namespace troupe::client {

// What must be deleted to end an application for good.
struct Deletion {
  struct Object {
    ObjectRef ref;
    std::string path;
    bool is_owned = false;  // a pod that Kubernetes would also delete by itself, after its controller
  };

  std::vector<Object> objects;   // the controllers first, so that they make no new pods
  bool ends_application = true;  // false if it takes only one workload out of a shared application
};

// Unless `all` is set, it throws Failure rather than take in a pod of another application, a controller that may be
// more than a workload, or unrelated pods that only share an application because they have no ID.
Deletion plan_deletion(const Cluster& cluster, const Target& target, bool all);
// Throws Failure if the API server would refuse a deletion. It changes nothing.
void check_deletion(const Cluster& cluster, const Deletion& deletion);
void carry_out(const Cluster& cluster, const Deletion& deletion);

}  // namespace troupe::client
