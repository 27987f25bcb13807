#pragma once

#include <absl/container/btree_map.h>

#include "actors/application/allocation_entry.hpp"
#include "messages/gang.hpp"

namespace troupe {

// Who of a gang is there, by task group. Pods that are released, terminating or outside the gang are left out.
struct Roll {
  Headcount running;  // real asks that run, or are replacing a placeholder
  Headcount waiting;  // real asks
  Headcount noticed;  // under notice of eviction, and in none of the other counts
  Headcount idle_placeholders;
  Headcount waiting_placeholders;
  Resources leaving_placeholders;
  absl::btree_map<AskId, const AllocationEntry*> placed;  // allocations, with the placeholders that are being replaced

  // Adds the entry (`sign` 1) or takes it out (-1).
  void account(const AllocationEntry& entry, int sign);

  Headcount present() const { return running + idle_placeholders; }
  Headcount placeholders() const { return idle_placeholders + waiting_placeholders; }
};

}  // namespace troupe
