#pragma once

#include <vector>

#include "messages/devices/node_devices.hpp"
#include "messages/node.hpp"

namespace troupe {

// A pool of devices and who holds them, in the answer to a query.
struct PoolView {
  struct Hold {
    DeviceHold hold;
    std::vector<NodeRef> nodes;  // of each allocation that uses the claim
  };

  NodeRef node;  // whose pool it is; for a shared pool, the first of the selected nodes that reaches it
  NodePool pool;
  std::vector<Hold> holds;
};

}  // namespace troupe
