#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/views.hpp"

namespace troupe {

struct Finding {
  enum class Kind : std::uint8_t {
    NegativeInPartition,
    NegativeOnNode,
    PartitionDisagrees,
    NodeDisagrees,
    OrphanOnNode,
    OrphanInApplication,
    // The only finding that is not a bug: the shim has shrunk a busy node, or reported more than fits on it.
    NodeOvercommitted,
  };

  Kind kind;
  std::string text;
  std::string node;  // with NodeOvercommitted
};

Query audit_query(std::string partition);

// Recomputes every total from the allocations and asks, and compares each actor's totals with the others'.
std::vector<Finding> audit(const PartitionView& partition);

}  // namespace troupe
