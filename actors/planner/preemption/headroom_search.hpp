#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/preemption/claim.hpp"
#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {

// Finds the victims, on whichever nodes, that bring a claim under its queues' maximums. Its lists serve all claims of
// one plan.
class HeadroomSearch {
 public:
  explicit HeadroomSearch(Draft& draft) : draft_(draft) {}

  // Call this before any victim is counted on trial. Returns false if no victims could free enough.
  bool prepare(const Claim& claim);
  // Adds victims to the chooser until no maximum is in the way. Returns whether that can be done.
  bool free_headroom(const Claim& claim, VictimChooser& chooser);

 private:
  // The full queue, the claim's leaf and priority, and whether it is within its guarantee.
  using Key = std::tuple<QueueId, QueueId, std::int32_t, bool>;

  struct Candidates {
    std::vector<Evictable*> list;  // the best victim first
    std::size_t evicted = 0;       // how many at its start this plan has evicted
  };

  static Key key_of(const Claim& claim, const QueueDraft& full);

  Draft& draft_;
  absl::flat_hash_map<Key, Candidates> candidates_;
};

}  // namespace troupe
